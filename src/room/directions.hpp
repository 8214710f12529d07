#pragma once

#include <vector>

#include "spectral/grid.hpp"
#include "unmix/audio.hpp"

namespace unmix {

/// Whether a sound comes from one place. Each measure is 0 for a diffuse sound, and 1 for a point with no echo.
struct Direction {
  double focus = 0;       ///< In each bin alone.
  double directness = 0;  ///< By the same delays in all bins.
};

/// For each of the `low_spectra` of some outputs, from the microphones at the onsets that it owns.
std::vector<Direction> directions_of(const Spectra& outputs, AudioView microphones);

}  // namespace unmix
