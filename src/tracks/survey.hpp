#pragma once

#include <optional>

#include "diagnosis/excerpt.hpp"
#include "tracks/layout.hpp"
#include "tracks/learn_bleed.hpp"

namespace unmix {

/// What speaks for tracks, apart from their sound.
enum class Hint { none, separate_files, told };

/// What there is to learn about a set of tracks.
struct TrackSurvey {
  std::vector<int> owners;    ///< The tracks that have a source of their own.
  std::vector<int> shared;    ///< Those that are there for the others' sources, such as a boom. They keep those.
  std::vector<Piece> pieces;  ///< A few seconds of each source.
  TrackSet set;               ///< The paths, with no shapes yet.
  Band low;                   ///< The low band of the excerpt.
  LayoutFeatures features{};  ///< They mean nothing with fewer than two owners.
};

/// Finds who bleeds into which track and how late, and chooses the excerpt's runs. Nothing if no two channels
/// have a source of their own, unless the user has told that they are tracks.
std::optional<TrackSurvey> survey_tracks(TrackExcerpt& excerpt, Hint hint);

}  // namespace unmix
