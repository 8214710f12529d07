// Printed by tests/bench/fit_conversation.py. Run that again after any change to what it weighs.
#pragma once

#include "conversation/places.hpp"

namespace unmix::conversation_judges {

/// Clusters that are more alike than this are one place. Within `doubt` of it, one choice in four or more is wrong.
inline constexpr double one_place = 0.40;
inline constexpr double doubt = 0.056;

/// The log odds that a cluster is a talker are the sum of its traits, times these.
inline constexpr Traits talker{
    .bias = -7.5,
    .coherence = 3.91,
    .faintness = 0.0276,
    .pitch = 6.37,
    .modulation = 1.81,
    .length = 2,
    .nearest = -7.18,
};

/// The shares of the overlapping talkers' energy, of the noise's and of the talker's own that are left as error.
inline constexpr double overlap_left_in_stereo = 0.0631;
inline constexpr double overlap_left_in_array = 0.00704;
inline constexpr double noise_left = 0.326;
inline constexpr double own_lost = 0.000848;
/// One talker in twenty gains this much less than those shares promise.
inline constexpr double shortfall_db = 5.8;

}  // namespace unmix::conversation_judges
