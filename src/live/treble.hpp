#pragma once

#include "live/plan.hpp"
#include "spectral/convolver.hpp"
#include "spectral/treble_shares.hpp"

namespace unmix {

/// Gives the sources back the band above the learner's, which the filters leave out.
class LiveTreble {
 public:
  explicit LiveTreble(const LivePlan& plan);

  /// Takes consecutive blocks of the reference microphone, and of the sources. It never allocates or locks.
  void add(AudioView reference, MutableAudioView sources);

 private:
  PartitionedFilters high_pass_;
  Convolver convolver_;
  Audio treble_;
  TrebleShares shares_;
};

}  // namespace unmix
