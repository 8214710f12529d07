#pragma once

#include "core/random.hpp"
#include "live/memory.hpp"
#include "live/model.hpp"
#include "live/output_assignment.hpp"
#include "live/relearn.hpp"

namespace unmix {

/// For people who talk at once: the room method, run again and again on what a stream has lately held.
class FilterLearner {
 public:
  explicit FilterLearner(const LivePlan& plan);

  /// One round. Returns nothing if there was nothing to learn.
  std::optional<LiveModel> learn(LiveMemory& memory, OutputAssignment& assignment);

  /// Of the last round.
  int microphones() const { return microphones_; }
  double allowed_seconds() const { return allowed_seconds_; }

 private:
  int sources_in(const Excerpt& excerpt, Index now);

  LivePlan plan_;
  Random random_;
  int microphones_ = 0;
  double allowed_seconds_ = 0;
  int found_ = 0;  // Sources, by the last round.
  SourcesSoFar so_far_;
  Index next_count_ = 0;  // In pieces.
  // The last round's, from the stream's channels and at the learner's rate.
  FilterBank demixing_;
  FilterBank filters_;
};

}  // namespace unmix
