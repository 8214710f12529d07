#pragma once

#include <vector>

#include "spectral/grid.hpp"

/// With a microphone for each source, each track x is its own source s plus the bleed of the others. In every bin,
///
///     x_i(t) = s_i(t) + sum over the paths from j to i and their shapes k of c_k(t) sum_l h_k(l) s_j(t - lag - l)
///
/// The shapes h belong to the room. Their gains c, which all bins share, belong to the moment: the first follows the
/// recorders' gains, and the others a talker who leans.
namespace unmix {

inline constexpr int most_shapes = 4;

/// How one track's source reaches another track.
struct BleedPath {
  int from = 0;
  int to = 0;
  Index lag = 0;    ///< Of the first tap, in frames.
  float level = 0;  ///< What `to` has below this share of the power of `from` may be bleed.
  /// The same for each tile, once the bleed has been taken out.
  std::vector<float> leftover;
  /// One row of taps each. Those after the first may have fewer, and only the low bins.
  std::vector<BinMatrices> shapes;
};

/// What has been learned about a set of tracks.
struct TrackSet {
  std::vector<int> channels;  ///< Which of the recording's each track is.
  std::vector<float> gains;   ///< Powers of two that bring the tracks near unit power.
  RealGrid noises;            ///< The power of each track's steady noise: one column.
  std::vector<BleedPath> paths;

  int tracks() const { return static_cast<int>(gains.size()); }
  /// How many frames the paths reach into the past, and into the future.
  Index before() const;
  Index after() const;
};

}  // namespace unmix
