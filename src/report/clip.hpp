#pragma once

#include <span>
#include <vector>

#include "unmix/job.hpp"

namespace unmix::report {

/// The part of a recording that the page holds.
struct Clip {
  double start_seconds = 0;
  std::vector<int> microphones;  ///< The useful channels of the input, counted from 0.
  Audio tracks;                  ///< Those microphones and then the sources, without DC.

  int sources() const { return tracks.channels() - static_cast<int>(microphones.size()); }
  AudioView recorded() const { return tracks.channel(0, tracks.channels() - sources()); }
  AudioView separated() const { return tracks.channel(tracks.channels() - sources(), sources()); }
};

/// Where a window of `seconds` should start so that as many sources as possible are heard in it, each for long.
double liveliest_start(std::span<const SourceSummary> sources, double seconds, double total_seconds);

/// `sources` are where the files of `result.sources` can be read.
Clip choose_clip(const JobResult& result, const Recording& input, std::span<const std::filesystem::path> sources);

}  // namespace unmix::report
