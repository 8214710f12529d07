// Printed by tests/bench/fit_layout.py. Run that again after any change to the features.
#pragma once

#include "tracks/layout.hpp"

namespace unmix {

inline constexpr double layout_bias = -20.830;
inline constexpr LayoutFeatures layout_weights{
    .isolation = 4.258,
    .spacing = 7.234,
    .round_trip = -2.222,
    .unknown_delay = -2.263,
    .envelope_correlation = -1.486,
    .owners = 2.591,
    .half_sourceless = -6.842,
    .sourceless_bleed = -1.416,
    .leading = 1.398,
    .late_echo = 2.586,
    .separate_files = 3.026,
};

}  // namespace unmix
