#pragma once

#include "unmix/audio.hpp"

namespace unmix {

/// Filters can be wildly wrong for a note or a place that they have not met. Their outputs are then loud and cancel
/// each other, as true sources do not. This draws such outputs towards their mean, and leaves all others as they are.
class BurstGuard {
 public:
  /// Takes consecutive blocks. It never allocates or locks.
  void temper(MutableAudioView sources);

 private:
  double sum_power_ = 0;
  double spread_power_ = 0;
  float kept_ = 1;
};

}  // namespace unmix
