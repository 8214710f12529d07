#pragma once

#include <Eigen/Core>

#include "projection/linear_map.hpp"

namespace unmix {

struct Moments {
  Eigen::VectorXd mean;
  Eigen::MatrixXd covariance;  ///< Divided by the number of frames. Exactly zero for a constant channel.
};

Moments moments(AudioView audio);

/// Principal components, strongest first, scaled to unit variance.
struct Whitening {
  Eigen::VectorXd mean;
  Eigen::MatrixXd whiten;     ///< components x channels
  Eigen::MatrixXd colour;     ///< channels x components: from components back to centred channels.
  Eigen::VectorXd variances;  ///< Of all `rank()` components, also those that were left out.

  int components() const { return static_cast<int>(whiten.rows()); }
  /// How many independent signals the channels hold, whatever their gains. 0 for silence.
  int rank() const { return static_cast<int>(variances.size()); }
  /// The mean over the components that were left out, or 0.
  double left_out_variance() const { return rank() > components() ? variances.tail(rank() - components()).mean() : 0; }
};

/// Keeps the strongest `components`; all of them if that is 0 or more than the rank. The moments must be finite.
Whitening whitening(const Moments& moments, int components = 0);

}  // namespace unmix
