#pragma once

#include <vector>

#include "spectral/grid.hpp"
#include "unmix/audio.hpp"

namespace unmix {

/// Whether an output comes from one place.
struct Direction {
  double focus = 0;       ///< In each bin alone: 0 for a diffuse sound, and 1 for a point with no echo.
  double directness = 0;  ///< Likewise, by the same delays in all bins.
  /// From -1 to 1: how much better its bins fit its delays than if swapped with another output's. Loud ones count more.
  double placement = 0;
  double misplacement = 0;  ///< What the bins that would fit better swapped take from that.
};

/// For each of the `low_spectra` of some outputs, from the microphones at the onsets that it owns.
std::vector<Direction> directions_of(const Spectra& outputs, AudioView microphones);

}  // namespace unmix
