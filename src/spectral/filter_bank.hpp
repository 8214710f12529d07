#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "unmix/buffer.hpp"

namespace unmix {

/// An FIR filter from each input to each output; with one tap, a matrix.
///
///     output[o][t] = sum over i and k of filter(o, i)[k] * input[i][t + lead - k]
struct FilterBank {
  FilterBank() = default;
  /// All zero.
  FilterBank(int output_count, int input_count, Index tap_count, Index lead_count)
      : outputs(output_count),
        inputs(input_count),
        taps(tap_count),
        lead(lead_count),
        coefficients(tap_count * output_count * input_count) {}

  std::span<float> filter(int output, int input) { return std::span(coefficients).subspan(at(output, input), taps); }
  std::span<const float> filter(int output, int input) const {
    return std::span(coefficients).subspan(at(output, input), taps);
  }
  Index at(int output, int input) const { return (Index{output} * inputs + input) * taps; }
  bool listens_to(int input) const {
    for (int output = 0; output < outputs; ++output) {
      if (std::ranges::any_of(filter(output, input), [](float tap) { return tap != 0; })) return true;
    }
    return false;
  }

  int outputs = 0;
  int inputs = 0;
  Index taps = 0;
  Index lead = 0;  ///< How many taps look into the future.
  std::vector<float> coefficients;
};

}  // namespace unmix
