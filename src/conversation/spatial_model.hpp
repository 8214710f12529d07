#pragma once

#include "conversation/array.hpp"

namespace unmix {

/// Some spatial covariances as the trusted microphones hear them, whitened, in the form that the kernels take.
struct SpatialModel {
  /// One source in the white components.
  struct Source {
    BinMatrices covariance;  ///< With determinant 1.
    BinMatrices precision;   ///< Its inverse.
    BinMatrices paths;       ///< From the components to each output, on the same scale. Empty if it has none.
  };

  /// Each of `covariances` may have rows for outputs below those of the microphones. At least one microphone is
  /// trusted.
  SpatialModel(const std::vector<const BinMatrices*>& covariances, MicrophoneSet untrusted);

  /// The covariance of a noise, in the white components.
  BinMatrices whitened(const BinMatrices& noise) const;
  /// One kind of matrix of the chosen sources, stacked.
  BinMatrices stacked(BinMatrices Source::*kind, const std::vector<int>& chosen) const;

  BinMatrices whiten;  ///< Components by microphones.
  std::vector<Source> sources;
};

}  // namespace unmix
