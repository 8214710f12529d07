// Printed by tests/bench/fit_conversation.py. Run that again after any change to what it weighs.
#pragma once

#include "conversation/traits.hpp"

namespace unmix::conversation_weights {

/// Clusters that are more alike than this are one place. Within `doubt` of it, the choice may well be wrong.
inline constexpr double one_place = 0.401;
inline constexpr double doubt = 0.071;

/// The log odds that a cluster is a talker are the sum of its traits, times these.
inline constexpr Traits talker{
    .bias = -8.27,
    .coherence = 1.08,
    .pitch = 4.52,
    .glide = 5.94,
    .modulation = 7.21,
    .level = 1.92,
    .length = 3.43,
    .nearest = -9.83,
};

/// The log odds that the halves of a place are two people are this, plus the others times what they name.
inline constexpr double two_people = 1.43;
inline constexpr double two_people_by_voice = -0.379;
inline constexpr double two_people_by_gap = 0.919;
inline constexpr double two_people_by_likeness = -4.49;

/// The shares of the overlapping talkers' energy, of the noise's and of the talker's own that are left as error.
inline constexpr double overlap_left_in_stereo = 0.051;
inline constexpr double overlap_left_in_array = 0.00425;
inline constexpr double noise_left = 0.36;
inline constexpr double own_lost = 0.000682;
/// One talker in twenty gains this much less than those shares promise.
inline constexpr double shortfall_db = 5.2;

}  // namespace unmix::conversation_weights
