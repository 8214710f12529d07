#pragma once

#include <Eigen/Core>
#include <vector>

#include "bins/loop.hpp"

namespace unmix {

/// Iterative projection (N. Ono, 2011), with a complex matrix for each bin.
class ProjectEachBin final : public UpdateRule {
 public:
  void update(kernels::Cells covariances, Index group, kernels::MutableCells demixing) override;
};

/// Iterative projection with one real matrix for all bins: an instantaneous mixture.
class ProjectAllBins final : public UpdateRule {
 public:
  ProjectAllBins();
  void update(kernels::Cells covariances, Index group, kernels::MutableCells demixing) override;
  void finish(BinMatrices& demixing) override;
  bool pools_bins() const override { return true; }

 private:
  std::vector<Eigen::MatrixXd> sums_;  // For each group of tiles, the real parts of the stacked covariances.
};

}  // namespace unmix
