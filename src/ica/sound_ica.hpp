#pragma once

#include <Eigen/Core>
#include <vector>

#include "unmix/audio.hpp"
#include "unmix/options.hpp"

namespace unmix {

/// sources = unmixing * (channels - mean). Their order and signs are arbitrary.
struct Unmixing {
  Eigen::VectorXd mean;
  Eigen::MatrixXd unmixing;  ///< sources x channels. Each output has unit variance.
  Eigen::MatrixXd mixing;    ///< channels x sources
  int iterations = 0;
  bool converged = false;
  std::vector<double> convergence;  ///< The size of each iteration's step.
  /// For each source, whether it cannot be told from Gaussian noise. Several such outputs are still mixed.
  std::vector<bool> gaussian;
};

/// Runs the instantaneous method that `options.method` names; any other means FastICA. Throws `Error` if the audio is
/// silent or not finite, or holds fewer independent signals than `options.sources`.
Unmixing independent_components(AudioView audio, const Options& options = {});

}  // namespace unmix
