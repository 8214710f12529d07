#pragma once

#include "spectral/grid.hpp"
#include "walking/delay_measurements.hpp"

namespace unmix {

/// An angular mixture in which each talker's spatial covariance is learned from the moments around each block of
/// frames: from further away, the stiller they are. The microphones are first delayed along that talker's path, so that
/// the direct sound stands still.
class LocalMixture {
 public:
  static constexpr Index block_frames = 4;
  /// Blocks that are further away than this hardly change the result for someone who walks.
  static constexpr Index context_blocks = 16;

  /// `spectra` is borrowed, and has whole blocks and tiles. `arrivals` has each talker's in each block, and `span`
  /// is as in `Paths`.
  LocalMixture(const Spectra& spectra, std::vector<std::vector<Arrivals>> arrivals, float span, float bin_hz);

  /// Each talker's share of each point.
  const RealGrid& shares() const { return shares_; }
  /// Each talker at each of those microphones, by a Wiener filter. A talker's rows are together.
  Spectra images(const std::vector<int>& microphones) const;

 private:
  BinMatrices covariances(int talker, Index tile, bool learned) const;
  void weigh(int talker, Index tile, bool learned, RealGrid& likelihoods);
  void share_out(const RealGrid& likelihoods, Index lowest_tiles);

  const Spectra& spectra_;
  std::vector<std::vector<Arrivals>> arrivals_;
  std::vector<Eigen::ArrayXf> retentions_;
  float bin_hz_;
  RealGrid shares_;
  RealGrid variances_;  // What a talker's would be, if the point were theirs.
};

}  // namespace unmix
