#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/random.hpp"
#include "spectral/stft.hpp"

namespace unmix {

/// A separation with a matrix for each bin, whose outputs have unit power.
struct BinSeparation {
  BinMatrices demixing;  ///< sources x channels
  BinMatrices mixing;    ///< channels x sources

  /// Sources by channels.
  Eigen::MatrixXd powers() const;
};

/// Frames of `seconds`, or shorter if `audio` would hold too few to fit a matrix to.
Stft start_frames(AudioView audio, double seconds = 0.256);

/// Separates from nothing: AuxIVA, then ILRMA with few bases and with many, with the bins aligned after each. With
/// more channels than sources it works on the principal components.
/// A short one has a third fewer rounds.
BinSeparation initial_separation(const Spectra& spectra, int sources, Random& random, bool is_short = false);

}  // namespace unmix
