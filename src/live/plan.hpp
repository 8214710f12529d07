#pragma once

#include "unmix/live.hpp"

namespace unmix {

/// The sizes of everything in a live stream, in its frames. They follow from its shape alone, never from a clock.
struct LivePlan {
  /// Throws `Error` if the options do not fit the stream.
  LivePlan(int channel_count, int frame_rate, const LiveOptions& asked);

  double seconds(Index frames) const { return static_cast<double>(frames) / rate; }

  int channels;
  int rate;
  LiveOptions options;
  int microphones;  ///< The most that the learner uses.
  int rate_factor;  ///< The learner works at the rate divided by this.
  Index block;      ///< Of the convolution. With `lead`, it makes up the latency.
  Index lead;
  Index taps;
  Index piece;  ///< What is remembered or forgotten as one: a whole number of blocks.
  Index round;  ///< From one model to the next: a whole number of pieces.
};

}  // namespace unmix
