#pragma once

#include <memory>

#include "tracks/band.hpp"
#include "unmix/diagnosis.hpp"

namespace unmix {

/// The part of a set of tracks that their bleed is learned on.
struct TrackExcerpt {
  std::shared_ptr<const Recording> tracks;
  std::vector<float> gains;
  std::vector<Fault> faults;  ///< In the channels of `tracks`.
  std::vector<Range> runs{};
  Eigen::ArrayXXf open{};  ///< The runs' frames by tracks: 0 where a noise gate is shut, or else 1.
  TrackFraming framing{tracks->rate()};

  /// Some tiles of the runs, one run after another. A track is silent and not trusted during its faults.
  Band band(Index first_tile, Index tiles) const;
  /// Takes the trust from the frames whose bleed comes from outside their run, or was shut out.
  void distrust(const TrackSet& set, Band& band) const;
};

}  // namespace unmix
