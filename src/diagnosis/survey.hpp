#pragma once

#include <vector>

#include "kernels/moments.hpp"
#include "unmix/options.hpp"
#include "unmix/recording.hpp"

namespace unmix {

struct ChannelSurvey {
  kernels::Moments moments;
  Index at_full_scale = 0;      ///< Samples.
  Index first_not_finite = -1;  ///< A frame, or -1.
  Index blocks = 0;             ///< Whole blocks that are not constant, and the sums over them of their variance:
  double block_power = 0;
  double block_power_squared = 0;
};

/// All that the diagnosis needs from the samples.
struct Survey {
  std::vector<ChannelSurvey> channels;
  Audio scattered;  ///< A bounded number of single frames from all over the recording.
};

Survey survey(const Recording& recording, const Progress& progress);

}  // namespace unmix
