// Printed by tests/bench/fit_conversation.py. Run that again after any change to what it weighs.
#pragma once

#include "conversation/places.hpp"

namespace unmix::conversation_judges {

/// Clusters that are more alike than this are one place. Within `doubt` of it, the choice may well be wrong.
inline constexpr double one_place = 0.429;
inline constexpr double doubt = 0.062;

/// The log odds that a cluster is a talker are the sum of its traits, times these.
inline constexpr Traits talker{
    .bias = -6.29,
    .coherence = 3.18,
    .pitch = 6.76,
    .modulation = 5.31,
    .length = 2.48,
    .nearest = -6.2,
};

/// The shares of the overlapping talkers' energy, of the noise's and of the talker's own that are left as error.
inline constexpr double overlap_left_in_stereo = 0.063;
inline constexpr double overlap_left_in_array = 0.00531;
inline constexpr double noise_left = 0.422;
inline constexpr double own_lost = 0.000536;
/// One talker in twenty gains this much less than those shares promise.
inline constexpr double shortfall_db = 5.6;

}  // namespace unmix::conversation_judges
