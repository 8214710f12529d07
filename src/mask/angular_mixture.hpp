#pragma once

#include <Eigen/Core>

#include "spectral/grid.hpp"

namespace unmix {

/// In each bin, a mixture of complex angular Gaussians (N. Ito, S. Araki and T. Nakatani, 2016): a frame x belongs to
/// source n with a likelihood of (x^H R_n^-1 x)^-M / det R_n, for M channels.
class AngularMixture {
 public:
  /// Borrows `white`.
  AngularMixture(const Spectra& white, int sources);

  /// The M step. Each covariance is left with a trace of M.
  void update_covariances();
  /// The E step. With `reach` 0 each bin has priors of its own; otherwise each frame has, from the tiles within reach.
  void update_posteriors(Index reach);

  RealGrid posteriors;
  RealGrid powers;          ///< x^H R_n^-1 x
  BinMatrices covariances;  ///< R_n, stacked.

 private:
  Eigen::ArrayXXf running_activity() const;
  void measure(int source, Index tile, RealGrid& closeness);

  const Spectra& white_;
};

}  // namespace unmix
