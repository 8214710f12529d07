// Printed by tests/bench/fit_judges.py. Run that again after any change to the features.
#pragma once

#include "room/judge.hpp"

namespace unmix::judges {

/// Is every output of a quick demixing a source of its own?
inline constexpr Judge count{.bias = -0.291, .least = {.low_dominance = 0.669, .coherence = -1.03, .weighted_dominance = 2.761, .depth = 0.502, .onset_lead = 0.245, .onset_dominance = 0.357, .directness = 1.33}, .mean = {.low_dominance = 1.447, .weighted_dominance = -5.07, .presence = 8.04, .novelty = 1.718, .onset_coherence = 1.09, .onset_lead = 0.763}, .most = {.dominance = 1.198, .weighted_dominance = -2.35, .bass_agreement = -2.964, .depth = -0.617, .voicing = -15.261, .onset_coherence = -0.869, .onset_lead = 0.512, .focus = 5.373, .directness = -4.885}, .run = {.outputs = 1.967, .seconds = 0.931},};

/// The same for any signals, by their `Distinctness` alone.
inline constexpr Judge distinct{.bias = 6.222, .least = {.dominance = 1.197, .low_dominance = 1.062, .coherence = 1.208},};

/// Are there more sources than final outputs?
inline constexpr Judge missing{.bias = 4.641, .least = {.dominance = 0.511, .depth = 0.286, .presence = 5.068, .voicing = 13.314, .onset_dominance = 0.549, .directness = -1.393}, .mean = {.dominance = 1.8, .weighted_dominance = -8.192, .bass_agreement = -3.208, .voicing = -20.359, .onset_lead = -0.407, .onset_dominance = -1.377}, .most = {.dominance = 1.908, .low_dominance = 1.591, .depth = -0.207, .onset_coherence = -1.123, .onset_dominance = -1.127, .focus = 2.726}, .run = {.residual_dominance = 12.652, .masked = -0.827, .textbook = -0.915, .one_matrix = 1.638},};

/// Does this final output gain 3 dB?
inline constexpr Judge gain{.bias = -12.842, .own = {.low_dominance = 0.654, .weighted_dominance = -1.27, .bass_agreement = 0.794, .depth = 0.369, .presence = 3.372, .voicing = 5.899, .novelty = 0.951, .focus = 4.336}, .mean = {.dominance = -1.953, .low_dominance = -0.883, .coherence = -0.78, .weighted_dominance = 6.73, .depth = -0.762, .presence = 3.386, .voicing = -11.737, .onset_coherence = 1.095, .onset_lead = 0.653, .onset_dominance = 1.519, .focus = -3.376, .directness = 3.242}, .run = {.outputs = 2.184, .seconds = 0.474, .residual_dominance = -1.417, .masked = -0.56, .textbook = -0.435, .one_matrix = 1.154},};

/// Is every output of a quick masking a source, when there is one more than microphones?
inline constexpr Judge crowd{.bias = -18.977, .least = {.low_dominance = 0.696, .presence = 9.806, .voicing = 25.481, .onset_lead = 0.234, .onset_dominance = 0.452, .directness = 2.964}, .mean = {.dominance = 1.705, .bass_agreement = -3.397, .presence = 15.907, .onset_dominance = 2.087, .focus = 10.535}, .most = {.weighted_dominance = -3.606, .bass_agreement = -3.387, .depth = 0.524, .novelty = 3.293, .focus = 5.648},};

/// What the final outputs without a mask add to that.
inline constexpr Judge crowd_before{.least = {.depth = -0.469}, .mean = {.weighted_dominance = -3.42, .voicing = -15.099}, .most = {.voicing = -14.727, .directness = -5.091},};

/// The same as `crowd`, for two more or three.
inline constexpr Judge larger_crowd{.bias = 13.589, .least = {.low_dominance = 1.094, .onset_dominance = 0.732, .directness = 1.935}, .mean = {.dominance = 2.158, .low_dominance = 2.122}, .most = {.dominance = 2.034, .onset_dominance = -1.577},};

/// What the masking with one output fewer adds to that.
inline constexpr Judge larger_crowd_before{.least = {.bass_agreement = 3.195, .presence = 6.338}, .mean = {.weighted_dominance = -8.019, .focus = -9.975}, .most = {.coherence = -2.398, .voicing = -18.253},};

}  // namespace unmix::judges
