#pragma once

#include "room/features.hpp"
#include "tracks/late_paths.hpp"
#include "tracks/owners.hpp"

/// Telling close-miked tracks from microphones that stand together in a room.
namespace unmix {

/// What the choice rests on. None depends on the channels' gains. The first five are means over the pairs of owners.
/// After any change, run tests/bench/fit_layout.py.
struct LayoutFeatures {
  double isolation = 0;             ///< The logarithm of its decibels, with late sound put back in time.
  double spacing = 0;               ///< The shorter of the two delays, in ms. It is near 0 for a coincident pair.
  double round_trip = 0;            ///< The logarithm of their sum. At equal isolation, it grows with distance.
  double unknown_delay = 0;         ///< Whether one of the two could not be measured.
  double envelope_correlation = 0;  ///< Of the two channels' levels.
  double owners = 0;                ///< The logarithm of their number.
  double half_sourceless = 0;       ///< Whether half of the channels or more are no owners, as in an array.
  double sourceless_bleed = 0;      ///< The share of such channels, times what `isolation` lacks of its greatest.
  double leading = 0;               ///< The share of the time in which some owner's source is well ahead.
  double late_echo = 0;             ///< Whether a source comes back late in one direction, as on a call.
  double separate_files = 0;        ///< Whether each channel came in a file of its own.
};

inline constexpr auto layout_features = std::to_array<NamedFeature<LayoutFeatures>>({
    {"isolation", &LayoutFeatures::isolation},
    {"spacing", &LayoutFeatures::spacing},
    {"round_trip", &LayoutFeatures::round_trip},
    {"unknown_delay", &LayoutFeatures::unknown_delay},
    {"envelope_correlation", &LayoutFeatures::envelope_correlation},
    {"owners", &LayoutFeatures::owners},
    {"half_sourceless", &LayoutFeatures::half_sourceless},
    {"sourceless_bleed", &LayoutFeatures::sourceless_bleed},
    {"leading", &LayoutFeatures::leading},
    {"late_echo", &LayoutFeatures::late_echo},
    {"separate_files", &LayoutFeatures::separate_files},
});

/// There are two owners or more. The `links` have their lags.
LayoutFeatures layout_features_of(const LevelProbes& probes, const TrackOwners& owners, const std::vector<Link>& links,
                                  bool separate_files);

/// By a logistic regression.
double log_odds_of_tracks(const LayoutFeatures& features);

}  // namespace unmix
