#include "bins/update_rules.hpp"

#include "core/linear_algebra.hpp"
#include "kernels/demixing.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {

void ProjectEachBin::update(kernels::Cells covariances, Index /*group*/, kernels::MutableCells demixing) {
  BinMatrices scratch(static_cast<int>(demixing.rows) + 1, tile_bins, 2 * demixing.columns);
  kernels::project_iteratively(covariances, demixing, scratch.tile(0));
}

ProjectAllBins::ProjectAllBins() : sums_(tile_groups) {}

void ProjectAllBins::update(kernels::Cells covariances, Index group, kernels::MutableCells /*demixing*/) {
  Eigen::MatrixXd& sum = sums_[group];
  if (sum.size() == 0) sum.setZero(covariances.rows, covariances.columns);
  for (Index i = 0; i < sum.rows(); ++i) {
    for (Index j = 0; j < sum.cols(); ++j) {
      sum(i, j) += Eigen::ArrayXf::Map(covariances.row(i) + j * kernels::complex_cell, tile_bins).cast<double>().sum();
    }
  }
}

void ProjectAllBins::finish(BinMatrices& demixing) {
  const int size = demixing.rows();
  Eigen::MatrixXd means = Eigen::MatrixXd::Zero(Index{size} * size, size);
  for (Eigen::MatrixXd& sum : sums_) {
    if (sum.size() > 0) means += sum / static_cast<double>(demixing.bins());
    sum.setZero();
  }
  Eigen::MatrixXd matrix = Eigen::MatrixXd::NullaryExpr(
      size, size, [&](Index i, Index j) { return demixing.get(static_cast<int>(i), 0, j).real(); });
  for (int k = 0; k < size; ++k) {
    Eigen::MatrixXd mean = means.middleRows(Index{k} * size, size);
    mean.diagonal() = mean.diagonal().array() * (1 + 1e-7) + 1e-12;
    const Eigen::VectorXd row = inverse(matrix * mean).col(k);
    const double power = row.dot(mean * row);
    if (power > 0) matrix.row(k) = row / std::sqrt(power);
  }
  for (int i = 0; i < size; ++i) {
    for (Index tile = 0; tile < demixing.tiles(); ++tile) {
      for (int j = 0; j < size; ++j) std::fill_n(demixing.at(i, tile, j), tile_bins, static_cast<float>(matrix(i, j)));
    }
  }
}

}  // namespace unmix
