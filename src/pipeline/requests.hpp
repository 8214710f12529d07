#pragma once

#include "model/parts.hpp"
#include "unmix/options.hpp"

namespace unmix {

inline constexpr double longest_frame_seconds = 4;

constexpr bool works_on_spectra(Method method) {
  return method == Method::auxiva || method == Method::ilrma || method == Method::fastmnmf;
}

constexpr bool looks_at_instants(Method method) { return method != Method::automatic && !works_on_spectra(method); }

/// Throws `Error` if the options cannot be met on a recording with these channels, of which `useful` can be used.
void check_request(const Options& options, int channels, int useful);

}  // namespace unmix
