#include "mask/clusters.hpp"

#include "bins/floors.hpp"
#include "bins/permutation.hpp"
#include "kernels/bin_matrices.hpp"
#include "kernels/wiener.hpp"
#include "mask/angular_mixture.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

// How many tiles on either side, its own included, say whether a source is active in a frame.
constexpr Index prior_reach = 4;

// Each source's strongest direction at the microphones: sources by channels.
BinMatrices steering_vectors(const BinMatrices& covariances, const BinMatrices& colour) {
  const int size = static_cast<int>(covariances.columns());
  BinMatrices steering(covariances.rows() / size, colour.bins(), colour.rows());
  for (int n = 0; n < steering.rows(); ++n) {
    const BinMatrices row =
        product(some_rows(hermitian_eigen(some_rows(covariances, n * size, size)).vectors, 0, 1), adjoint(colour));
    std::ranges::copy(row.values(), steering.at(n, 0));
  }
  return steering;
}

Tile smoothed_in_time(const Tile& values) {
  const Index inner = values.cols() - 1;
  Tile result = values / 2;
  result.leftCols(inner) += values.rightCols(inner) / 4;
  result.rightCols(inner) += values.leftCols(inner) / 4;
  return result;
}

// Improves the variances v of one tile by v^2 <- v^2 (x^H S^-1 R S^-1 x) / trace(S^-1 R), with neighbouring frames
// pooled, and leaves S^-1 x in `solved`.
void fit_variances(const BinMatrices& covariances, const Spectra& white, Index tile, RealGrid& variances,
                   Spectra& solved) {
  constexpr int rounds = 4;
  const int size = white.rows();
  BinMatrices scratch(size, tile_bins, Index{2} * size);
  RealGrid traces(variances.rows(), tile_bins, white.columns());
  Spectra coloured(size, tile_bins, white.columns());
  for (int round = 0;; ++round) {
    kernels::solve_mixture(covariances.tile(tile), variances.tile(tile), white.tile(tile), scratch.tile(0),
                           solved.tile(tile), traces.tile(0));
    if (round == rounds) return;
    for (int n = 0; n < variances.rows(); ++n) {
      kernels::matrix_product(covariances.tile(tile).some_rows(Index{n} * size, size), solved.tile(tile),
                              coloured.tile(0));
      Tile heard = Tile::Zero(tile_bins, white.columns());
      for (int m = 0; m < size; ++m) {
        const Tile parts = tile_of(coloured, m, 0) * tile_of(solved, m, tile);
        for (Index t = 0; t < heard.cols(); ++t) heard.col(t) += parts.col(2 * t) + parts.col(2 * t + 1);
      }
      auto v = tile_of(variances, n, tile);
      v = v * (smoothed_in_time(heard.max(0) * v) / smoothed_in_time(tile_of(traces, n, 0).max(0) * v + 1e-20F))
                  .sqrt() +
          floors::variance;
    }
  }
}

}  // namespace

BinMatrices cluster_directions(const Spectra& white, const BinMatrices& colour, int sources, Random& random) {
  AngularMixture mixture(white, sources);
  // The same random start in every bin leaves fewer of them out of order.
  for (int n = 0; n < sources; ++n) {
    Eigen::ArrayXf start(white.columns());
    for (float& value : start) value = static_cast<float>(std::pow(random.uniform(), 4));
    for (Index tile = 0; tile < white.tiles(); ++tile)
      tile_of(mixture.posteriors, n, tile).rowwise() = start.transpose();
  }
  const auto iterate = [&](int rounds, Index reach) {
    for (int round = 0; round < rounds; ++round) {
      mixture.update_covariances();
      mixture.update_posteriors(reach);
    }
  };
  iterate(25, 0);
  for (int pass = 0; pass < 3; ++pass) {
    const Alignment alignment = align_bins(mixture.posteriors, steering_vectors(mixture.covariances, colour));
    mixture.posteriors = reordered(mixture.posteriors, alignment);
    mixture.powers = reordered(mixture.powers, alignment);
    iterate(8, prior_reach);
  }
  return std::move(mixture.covariances);
}

RealGrid infer_variances(const BinMatrices& covariances, const Spectra& white, Spectra& solved) {
  AngularMixture mixture(white, covariances.rows() / white.rows());
  mixture.covariances = covariances;
  for (int round = 0; round < 4; ++round) mixture.update_posteriors(prior_reach);
  RealGrid variances = std::move(mixture.powers);
  solved = Spectra(white.rows(), white.bins(), white.columns());
  for_tiles(white.tiles(), [&](Index tile) {
    for (int n = 0; n < variances.rows(); ++n) {
      auto v = tile_of(variances, n, tile);
      v = smoothed_in_time(tile_of(mixture.posteriors, n, tile).square() * v / white.rows()) + floors::variance;
    }
    fit_variances(covariances, white, tile, variances, solved);
  });
  return variances;
}

}  // namespace unmix
