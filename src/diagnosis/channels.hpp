#pragma once

#include <algorithm>
#include <vector>

#include "unmix/diagnosis.hpp"

namespace unmix {

using Channels = std::vector<ChannelDiagnosis>;

inline std::vector<int> those_in(ChannelState state, const Channels& channels) {
  std::vector<int> found;
  for (int c = 0; c < std::ssize(channels); ++c) {
    if (channels[c].state == state) found.push_back(c);
  }
  return found;
}

inline double loudest_rms(const Channels& channels) {
  double loudest = 0;
  for (const int c : those_in(ChannelState::useful, channels)) loudest = std::max(loudest, channels[c].rms);
  return loudest;
}

}  // namespace unmix
