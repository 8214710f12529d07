#pragma once

#include "core/random.hpp"
#include "live/memory.hpp"
#include "live/seating.hpp"

namespace unmix {

/// The room method, run again and again on what a stream has lately held. It knows nothing of threads or clocks.
class LiveLearner {
 public:
  explicit LiveLearner(const LivePlan& plan);

  /// Takes the next block.
  void hear(AudioView block);

  /// One round. Returns filters of the plan's shape, or nothing if there was nothing to learn.
  std::optional<FilterBank> learn();

  int microphones() const { return microphones_; }

 private:
  LivePlan plan_;
  LiveMemory memory_;
  Audio piece_;
  Index filled_ = 0;
  bool has_news_ = false;
  Random random_;
  int microphones_ = 0;
  Seating seating_;
  // The last round's, from the stream's channels and at the learner's rate.
  FilterBank demixing_;
  FilterBank filters_;
};

}  // namespace unmix
