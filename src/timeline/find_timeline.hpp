#pragma once

#include "model/parts.hpp"
#include "timeline/segments.hpp"

namespace unmix {

/// `examine`, for a recording that a model is to separate. Throws `Error` if it cannot.
Diagnosis examine_for(const Model& model, const Recording& recording, const Options& options);

struct FoundTimeline {
  Timeline timeline;
  double unknown_share = 0;  ///< Of a conversation's speech: what comes from no place that the model knows.
};

FoundTimeline timeline_of(const Model::Parts& parts, const Recording& recording, const Diagnosis& diagnosis,
                          const Progress& progress);

/// The same for turns that are known already.
Timeline timeline_with(const std::vector<Turn>& turns, const Model::Parts& parts, const Recording& recording,
                       const Diagnosis& diagnosis);

}  // namespace unmix
