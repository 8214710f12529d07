#pragma once

#include "conversation/places.hpp"

// Written by tests/bench/fit_conversation.py.
namespace unmix::conversation_judges {

/// Clusters that are more alike than this are one place. Within `doubt` of it, the choice may be wrong.
inline constexpr double one_place = 0.48;
inline constexpr double doubt = 0.06;

inline constexpr Traits talker{
    .bias = -1, .coherence = 5, .faintness = -0.15, .pitch = 5, .modulation = 0, .length = 0.5, .nearest = -2};

/// The shares of the overlapping talkers' energy, of the noise's and of the talker's own that are left as error.
inline constexpr double overlap_left_in_stereo = 0.1;
inline constexpr double overlap_left_in_array = 0.02;
inline constexpr double noise_left = 0.5;
inline constexpr double own_lost = 0.002;
/// One talker in twenty gains this much less than those shares promise.
inline constexpr double shortfall_db = 3;

}  // namespace unmix::conversation_judges
