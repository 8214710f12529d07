#pragma once

#include "spectral/grid.hpp"
#include "unmix/audio.hpp"

namespace unmix {

inline constexpr double lowest_voice_hz = 30;
inline constexpr double highest_rumble_hz = 160;

/// For each frequency, how surely the first channel holds only the steady rumble of a building, from 0 to 1: one row
/// and one column. Nothing tells the sources apart there, so whatever demixing does with it is chance. It is 1 below
/// any voice, and 0 from `highest_hz` up.
RealGrid rumble_share(AudioView audio, double highest_hz = highest_rumble_hz);

}  // namespace unmix
