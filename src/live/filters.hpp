#pragma once

#include <array>
#include <atomic>

#include "live/plan.hpp"
#include "spectral/convolver.hpp"

namespace unmix {

/// The filters of a live stream, which one thread runs and another replaces.
class LiveFilters {
 public:
  /// At first, output 0 is the reference microphone.
  explicit LiveFilters(const LivePlan& plan);

  /// For the audio thread: filters one block, without allocating, freeing or locking.
  void run(AudioView block, MutableAudioView out);

  /// For the learner: hands over filters to be faded in. While the last are not in yet, it refuses and returns false.
  bool offer(const FilterBank& filters);

  int changes() const { return changes_; }

 private:
  // `banks_[changes_ % 2]` is heard. The other belongs to the audio thread while `offered_`, and else to the learner.
  std::array<PartitionedFilters, 2> banks_;
  std::atomic<bool> offered_ = false;
  std::atomic<int> changes_ = 0;
  Convolver convolver_;
  Audio incoming_;
  Index fade_frames_;
  Index faded_ = 0;
};

}  // namespace unmix
