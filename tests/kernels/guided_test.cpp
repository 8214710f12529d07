#include "kernels/guided.hpp"

#include <doctest/doctest.h>

#include "spectral/bin_algebra.hpp"
#include "support/grids.hpp"
#include "support/targets.hpp"

using namespace unmix;
using Eigen::MatrixXcd;
using test::at_bin;
using test::random_grid;

namespace {

constexpr int talkers = 3;
constexpr Index frames_tried = 2;
constexpr Index bin_checked = 11;
constexpr std::array<float, talkers * frames_tried> priors{0.2F, 0.5F, 0.3F, 1, 0, 2};

BinMatrices positive_matrices(int count, int size, Random& random) {
  BinMatrices stack(count * size, tile_bins, size);
  for (int n = 0; n < count; ++n) {
    const auto spectra = random_grid<Spectra>(size, tile_bins, Index{4} * size, random);
    std::ranges::copy(covariance(spectra, spectra).values(), stack.at(n * size, 0));
  }
  return stack;
}

// By Cramer's rule.
Eigen::VectorXcd solved(const MatrixXcd& matrix, const Eigen::VectorXcd& right) {
  return Eigen::VectorXcd::NullaryExpr(right.size(), [&](Index i) {
    MatrixXcd replaced = matrix;
    replaced.col(i) = right;
    return test::determinant(replaced) / test::determinant(matrix);
  });
}

void on_every_target_and_array(const std::function<void(int size, Random& random)>& check) {
  test::on_every_target([&] {
    Random random(2);
    for (const int size : {1, 2, 3, 4, 6}) {
      CAPTURE(size);
      check(size, random);
    }
  });
}

}  // namespace

TEST_CASE("the Wiener filter agrees with its equation in double precision") {
  on_every_target_and_array([](int size, Random& random) {
    const BinMatrices covariances = positive_matrices(talkers, size, random);
    const BinMatrices noise = positive_matrices(1, size, random);
    const auto paths = random_grid<BinMatrices>(2 * talkers, tile_bins, size, random);
    const auto variances = random_grid<RealGrid>(talkers, tile_bins, frames_tried, random);
    const auto x = random_grid<Spectra>(size, tile_bins, frames_tried, random);
    Spectra outputs(2 * talkers, tile_bins, frames_tried);
    kernels::wiener_filter(covariances.tile(0), noise.tile(0), paths.tile(0), variances.tile(0), priors.data(),
                           x.tile(0), outputs.tile(0));
    for (Index t = 0; t < frames_tried; ++t) {
      const auto variance = [&](int n) { return priors[t * talkers + n] > 0 ? variances.get(n, bin_checked, t) : 0.0; };
      MatrixXcd sum = at_bin(noise, bin_checked);
      for (int n = 0; n < talkers; ++n)
        sum += variance(n) * at_bin(covariances, bin_checked).middleRows(Index{n} * size, size);
      const Eigen::VectorXcd expected =
          at_bin(paths, bin_checked).lazyProduct(solved(sum, at_bin(x, bin_checked).col(t)));
      for (int row = 0; row < 2 * talkers; ++row)
        CHECK(std::abs(at_bin(outputs, bin_checked)(row, t) - variance(row / 2) * expected[row]) < 1e-4);
    }
  });
}

TEST_CASE("the posteriors are those of angular Gaussians, and can be weighed again") {
  on_every_target_and_array([](int size, Random& random) {
    const BinMatrices precisions = positive_matrices(talkers, size, random);
    const auto x = random_grid<Spectra>(size, tile_bins, frames_tried, random);
    const auto weights = random_grid<RealGrid>(1, tile_bins, frames_tried, random);
    RealGrid posteriors(talkers, tile_bins, frames_tried);
    RealGrid variances = posteriors;
    RealGrid sums(talkers, tile_bins, frames_tried, 1);
    kernels::angular_posteriors(precisions.tile(0), x.tile(0), priors.data(), posteriors.tile(0), variances.tile(0));
    kernels::add_posteriors(posteriors.tile(0), priors.data(), weights.at(0, 0), sums.tile(0));
    for (Index t = 0; t < frames_tried; ++t) {
      const Eigen::VectorXcd point = at_bin(x, bin_checked).col(t);
      const Eigen::ArrayXd prior = Eigen::ArrayXf::Map(&priors[t * talkers], talkers).cast<double>();
      const Eigen::ArrayXd once =
          prior * Eigen::ArrayXd::NullaryExpr(talkers, [&](Index n) {
            return std::pow(
                point.dot(at_bin(precisions, bin_checked).middleRows(n * size, size).lazyProduct(point)).real(), -size);
          });
      CHECK((at_bin(posteriors, bin_checked).col(t).array() - once / once.sum()).abs().maxCoeff() < 1e-5);
      const Eigen::ArrayXd twice = 1 + weights.get(0, bin_checked, t) * once * prior / (once * prior).sum();
      CHECK((at_bin(sums, bin_checked).col(t).array() - twice).abs().maxCoeff() < 1e-5);
    }
  });
}
