#pragma once

#include <variant>
#include <vector>

#include "bins/low_rank_sources.hpp"
#include "spectral/grid.hpp"

namespace unmix {

/// Each source's spatial covariance over the components, stacked: see `cluster_directions`.
struct SpatialSources {
  BinMatrices covariances;
};

/// A Wiener filter that changes from frame to frame. What changes, the sources' power, is inferred from each frame and
/// its neighbours, so the mask holds nothing that depends on time and works on any audio from the same microphones.
struct Mask {
  /// How many frames on either side can change a frame's result.
  static constexpr int context_frames = 8;

  int sources = 0;
  BinMatrices analysis;  ///< components x inputs
  std::variant<LowRankSources, SpatialSources> model;
  std::vector<int> source_of;  ///< For each output.
  BinMatrices synthesis;       ///< outputs x components, applied to that source's share of them.
};

/// The outputs, for spectra of the inputs on frames with 75% overlap.
Spectra apply_mask(const Mask& mask, const Spectra& inputs);

}  // namespace unmix
