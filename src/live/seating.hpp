#pragma once

#include <Eigen/Core>
#include <deque>

#include "diagnosis/excerpt.hpp"
#include "spectral/filter_bank.hpp"

namespace unmix {

/// Between the channels of a stream and those of an excerpt from it, which are fewer and scaled.
struct ChannelMap {
  ChannelMap(const Excerpt& excerpt, int channels);
  Eigen::MatrixXf to_excerpt;  ///< excerpt x stream
  Eigen::MatrixXf to_stream;   ///< stream x excerpt
};

/// Keeps each talker on one output, by where their sound comes from. One who has moved gets the output that is left.
class Seating {
 public:
  explicit Seating(int outputs) : outputs_(outputs) {}

  /// The `images`, which make `sources` of the excerpt, each on its output.
  FilterBank seat(const FilterBank& images, AudioView sources, const Excerpt& excerpt, const ChannelMap& map);

 private:
  int outputs_;
  /// For each recent round, the correlations of each output with the stream's channels.
  std::deque<FilterBank> history_;
};

}  // namespace unmix
