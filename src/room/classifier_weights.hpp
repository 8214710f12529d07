// Printed by tests/bench/fit_classifiers.py. Run that again after any change to the features.
#pragma once

#include "room/classifier.hpp"

namespace unmix::classifiers {

/// Is every output of a quick demixing a source of its own?
inline constexpr Classifier count{
    .bias = 1.077,
    .least = {.coherence = -0.8,
              .weighted_dominance = 4.354,
              .depth = 0.587,
              .voicing = 8.597,
              .onset_dominance = 0.471,
              .placement = 3.209},
    .mean = {.low_dominance = 1.512,
             .weighted_dominance = -5.178,
             .presence = 4.87,
             .novelty = 1.621,
             .onset_coherence = 0.853,
             .onset_lead = 0.556,
             .misplacement = 6.735},
    .most = {.weighted_dominance = -2.455,
             .bass_agreement = -2.676,
             .depth = -0.535,
             .voicing = -20.014,
             .onset_lead = 0.467,
             .crosstalk = -0.825,
             .focus = 4.144,
             .directness = -4.326},
    .run = {.outputs = 2.025, .seconds = 0.636, .residual_dominance = 18.164},
};

/// The same for any signals, by two features that need no microphones.
inline constexpr Classifier distinct{
    .bias = 5.73,
    .least = {.low_dominance = 2.083, .coherence = 1.165},
};

/// Are there more sources than final outputs?
inline constexpr Classifier missing{
    .bias = 9.098,
    .least = {.dominance = 0.498,
              .presence = 5.758,
              .voicing = 13.176,
              .novelty = 0.423,
              .onset_dominance = 0.58,
              .crosstalk = 0.76,
              .directness = -1.01,
              .placement = -1.495,
              .misplacement = -4.383},
    .mean = {.dominance = 2.002,
             .weighted_dominance = -8.662,
             .bass_agreement = -2.89,
             .voicing = -18.412,
             .onset_coherence = -0.758,
             .onset_dominance = -0.929,
             .crosstalk = 0.887},
    .most = {.dominance = 1.978, .low_dominance = 1.344, .onset_dominance = -0.81, .focus = 2.226},
    .run = {.outputs = -1.087, .residual_dominance = 10.107, .masked = -1.11, .textbook = -0.761},
};

/// The same for a mix by gains that one matrix has separated.
inline constexpr Classifier missing_from_matrix{
    .bias = 5.155,
    .least = {.dominance = 0.787, .coherence = 1.014, .bass_agreement = 1.623, .novelty = 1.372, .focus = -3.46},
    .mean = {.weighted_dominance = -4.252, .novelty = -1.676, .onset_lead = -0.37, .onset_dominance = -0.859},
    .most = {.voicing = -17.352,
             .novelty = -2.527,
             .onset_coherence = -2.275,
             .onset_lead = -0.425,
             .focus = 4.545,
             .placement = -0.721},
    .run = {.outputs = -1.509, .seconds = 0.886, .spare_microphones = 2.207, .residual_dominance = 11.446},
};

/// The same for the default in a room, with an output for each of a few microphones.
inline constexpr Classifier suspect{
    .bias = -16.771,
    .least = {.dominance = 1.07,
              .depth = 0.729,
              .presence = 7.357,
              .novelty = 0.638,
              .crosstalk = 1.065,
              .misplacement = -5.248},
    .mean = {.dominance = 2.205,
             .weighted_dominance = -7.057,
             .presence = 12.801,
             .onset_coherence = -1.434,
             .crosstalk = 1.582,
             .placement = -2.546},
    .most = {.dominance = 3.273,
             .low_dominance = 1.931,
             .weighted_dominance = -3.454,
             .bass_agreement = -3.1,
             .presence = 15.961,
             .voicing = -5.6,
             .onset_dominance = -1.507,
             .crosstalk = 1.626,
             .focus = 3.157},
};

/// Does this final output gain 3 dB?
inline constexpr Classifier gain{
    .bias = -13.183,
    .own = {.dominance = -0.436,
            .low_dominance = 0.805,
            .weighted_dominance = -2.17,
            .bass_agreement = 0.913,
            .depth = 0.252,
            .presence = 2.453,
            .voicing = 6.202,
            .novelty = 0.693,
            .onset_coherence = 0.683,
            .onset_lead = 0.355,
            .crosstalk = 0.72,
            .focus = 4.112,
            .placement = 1.854},
    .mean = {.dominance = -0.736,
             .low_dominance = -1.432,
             .coherence = -0.59,
             .weighted_dominance = 6.905,
             .depth = -0.588,
             .presence = 4.299,
             .voicing = -8.641,
             .onset_lead = 0.423,
             .onset_dominance = 1.098,
             .focus = -3.044,
             .directness = 1.538,
             .misplacement = -5.029},
    .run = {.outputs = 3.356, .seconds = 0.314, .masked = -0.204, .one_matrix = 1.638},
};

/// Is every output of a quick masking a source, when there is one more than microphones?
inline constexpr Classifier one_beyond{
    .bias = -13.267,
    .least =
        {.low_dominance = 0.795, .presence = 9.403, .voicing = 27.423, .onset_dominance = 0.621, .placement = 1.886},
    .mean = {.dominance = 2.076, .bass_agreement = -3.83, .presence = 13.211, .crosstalk = -1.698, .focus = 9.897},
    .most = {.weighted_dominance = -5.23, .bass_agreement = -3.174, .depth = 0.537, .novelty = 2.411, .focus = 4.922},
};

/// What the final outputs without a mask add to that.
inline constexpr Classifier one_beyond_before{
    .least = {.novelty = 1.316, .focus = -3.416},
    .mean = {.weighted_dominance = -5.54, .voicing = -16.425},
    .most = {.dominance = 1.566,
             .voicing = -13.415,
             .onset_coherence = -1.286,
             .onset_lead = -0.43,
             .crosstalk = 0.957,
             .directness = -2.72},
};

/// The same as `one_beyond`, for two more or three.
inline constexpr Classifier several_beyond{
    .bias = 30.56,
    .least = {.low_dominance = 1.199,
              .coherence = 1.255,
              .presence = 7.328,
              .onset_dominance = 0.584,
              .focus = 5.287,
              .directness = 2.266,
              .placement = 4.115},
    .mean = {.dominance = 2.062, .low_dominance = 2.581, .misplacement = 7.438},
    .most = {.dominance = 2.491, .coherence = -2.36, .onset_dominance = -1.292, .placement = -2.674},
};

/// What the masking with one output fewer adds to that.
inline constexpr Classifier several_beyond_before{
    .least = {.bass_agreement = 2.132, .novelty = 2.056},
    .mean =
        {.weighted_dominance = -6.9, .voicing = -13.055, .novelty = -3.798, .focus = -7.414, .misplacement = -5.887},
    .most = {.presence = -17.393, .voicing = -12.255, .focus = -4.753},
};

}  // namespace unmix::classifiers
