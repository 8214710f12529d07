#pragma once

#include <vector>

#include "diagnosis/blocks.hpp"
#include "kernels/moments.hpp"
#include "unmix/options.hpp"
#include "unmix/recording.hpp"

namespace unmix {

struct ChannelSurvey {
  kernels::Moments moments;
  Index at_full_scale = 0;      ///< Samples.
  Index first_not_finite = -1;  ///< A frame, or -1.
};

/// What one pass over the samples gives. Its size is bounded.
struct Survey {
  std::vector<ChannelSurvey> channels;
  Blocks blocks;
  Index spacing = 0;
  Audio scattered;  ///< One frame of every `spacing`.
};

Survey survey(const Recording& recording, const Progress& progress);

}  // namespace unmix
