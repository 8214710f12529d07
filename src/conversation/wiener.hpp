#pragma once

#include <Eigen/Core>

#include "conversation/spatial_model.hpp"

namespace unmix {

/// A multichannel Wiener filter for some of a spatial model's sources. Each has a variance at every point, and the
/// noise is steady. In `active`, sources by frames, a source is 1 where it may sound and otherwise 0.
class Wiener {
 public:
  /// Borrows `model` and `white_noise`.
  Wiener(const SpatialModel& model, const BinMatrices& white_noise, const std::vector<int>& sources);

  int outputs() const { return paths_.rows(); }

  /// Each point's direction alone tells the variances. The tiles below `first_tile` are left silent.
  Spectra by_direction(const Spectra& microphones, const Eigen::ArrayXXf& active, Index first_tile = 0) const;

  /// The variances are those of `estimates`, which are each source's output number `guide`.
  Spectra by_estimates(const Spectra& microphones, const Eigen::ArrayXXf& active, const Spectra& estimates,
                       int guide) const;

 private:
  Spectra whitened(const Spectra& microphones, Index tile) const;
  RealGrid variances_from(const Spectra& estimates, int guide, Index tile) const;

  const BinMatrices& whiten_;
  const BinMatrices& noise_;
  BinMatrices covariances_;
  BinMatrices precisions_;
  BinMatrices paths_;
};

}  // namespace unmix
