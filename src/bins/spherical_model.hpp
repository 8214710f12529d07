#pragma once

#include "bins/loop.hpp"
#include "unmix/options.hpp"

namespace unmix {

/// AuxIVA's model (N. Ono, 2011): all the bins of a source swell and fade together. With r the RMS of a frame over
/// the bins, the cost is 2 r for `laplace` and log r^2 for `gauss`, and the weights are 1 / r and 1 / r^2.
class SphericalModel final : public SourceModel {
 public:
  /// Outputs beyond the first `sources` are a steady background, with weight 1.
  SphericalModel(Prior prior, int sources) : prior_(prior), sources_(sources) {}
  void fit(const RealGrid& power) override;
  void weigh(const RealGrid& power, Index tile, kernels::MutableCells weights) const override;
  bool pools_bins() const override { return true; }

 private:
  Prior prior_;
  int sources_;
  RealGrid weights_;
};

}  // namespace unmix
