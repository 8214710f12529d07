#pragma once

#include "pipeline/learn_conversation.hpp"
#include "tracks/track_excerpt.hpp"

namespace unmix {

/// The useful channels as tracks, with no runs chosen yet. It borrows `recording`.
TrackExcerpt track_excerpt_of(const Recording& recording, const Diagnosis& diagnosis);

/// The default method for a microphone near each source, or nothing if the recording is something else. `files` tells
/// which each channel came from.
std::optional<LearnedParts> learn_tracks(const Recording& recording, const Diagnosis& diagnosis,
                                         const std::vector<int>& files, const Options& options);

}  // namespace unmix
