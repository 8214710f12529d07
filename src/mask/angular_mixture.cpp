#include "mask/angular_mixture.hpp"

#include "bins/floors.hpp"
#include "kernels/bin_matrices.hpp"
#include "kernels/demixing.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {

AngularMixture::AngularMixture(const Spectra& white, int sources)
    : posteriors(sources, white.bins(), white.columns(), 1.0F / static_cast<float>(sources)),
      powers(sources, white.bins(), white.columns(), floors::variance),
      covariances(sources * white.rows(), white.bins(), white.rows()),
      white_(white) {
  const RealGrid power = output_power(identity(white.rows(), white.bins(), white.rows()), white);
  for_tiles(white.tiles(), [&](Index tile) {
    for (int m = 0; m < white.rows(); ++m) tile_of(powers, 0, tile) += tile_of(power, m, tile);
    for (int n = 1; n < sources; ++n) tile_of(powers, n, tile) = tile_of(powers, 0, tile);
  });
}

void AngularMixture::update_covariances() {
  const int size = white_.rows();
  for_tiles(white_.tiles(), [&](Index tile) {
    RealGrid weights(posteriors.rows(), tile_bins, white_.columns());
    for (int n = 0; n < weights.rows(); ++n)
      tile_of(weights, n, 0) = tile_of(posteriors, n, tile) / tile_of(powers, n, tile);
    kernels::weighted_covariances(white_.tile(tile), weights.tile(0), covariances.tile(tile));
    for (int first = 0; first < covariances.rows(); first += size) {
      Cell mean = Cell::Constant(1e-20F);
      for (int m = 0; m < size; ++m) mean += Cell::Map(covariances.at(first + m, tile, m)) / size;
      for (int m = 0; m < size; ++m) {
        tile_of(covariances, first + m, tile).colwise() /= mean;
        Cell::Map(covariances.at(first + m, tile, m)) += floors::silence;
      }
    }
  });
}

// Column i: each source's posteriors in each frame, summed over the tiles below i.
Eigen::ArrayXXf AngularMixture::running_activity() const {
  const Index frames = white_.columns();
  Eigen::ArrayXXf sums = Eigen::ArrayXXf::Zero(posteriors.rows() * frames, white_.tiles() + 1);
  for (Index tile = 0; tile < white_.tiles(); ++tile) {
    for (int n = 0; n < posteriors.rows(); ++n) {
      sums.col(tile + 1).segment(n * frames, frames) = tile_of(posteriors, n, tile).colwise().mean().transpose();
    }
    sums.col(tile + 1) += sums.col(tile);
  }
  return sums;
}

// Sets the source's powers, and its row of `closeness` to the M-th root of its likelihood.
void AngularMixture::measure(int source, Index tile, RealGrid& closeness) {
  const int size = white_.rows();
  BinMatrices matrix(size, tile_bins, size);
  BinMatrices vectors(size, tile_bins, size);
  RealGrid parts(size, tile_bins, white_.columns());
  for (int m = 0; m < size; ++m) tile_of(matrix, m, 0) = tile_of(covariances, source * size + m, tile);
  kernels::diagonalise(matrix.tile(0), vectors.tile(0));
  kernels::output_power(vectors.tile(0), white_.tile(tile), parts.tile(0));
  auto power = tile_of(powers, source, tile);
  power = floors::variance;
  Cell log_precision = Cell::Zero();
  for (int m = 0; m < size; ++m) {
    const Cell precision = Cell::Map(matrix.at(m, 0, m)).max(floors::direction).inverse();
    power += tile_of(parts, m, 0).colwise() * precision;
    log_precision += precision.log() / size;
  }
  tile_of(closeness, source, 0) = power.inverse().colwise() * Cell(log_precision.exp());
}

void AngularMixture::update_posteriors(Index reach) {
  constexpr float least_prior = 1e-3F;
  const Index frames = white_.columns();
  const Eigen::ArrayXXf activity = reach > 0 ? running_activity() : Eigen::ArrayXXf();
  for_tiles(white_.tiles(), [&](Index tile) {
    RealGrid closeness(posteriors.rows(), tile_bins, frames);
    Tile closest = Tile::Constant(tile_bins, frames, 1e-30F);
    for (int n = 0; n < posteriors.rows(); ++n) {
      measure(n, tile, closeness);
      closest = closest.max(tile_of(closeness, n, 0));
    }
    Tile total = Tile::Constant(tile_bins, frames, 1e-30F);
    for (int n = 0; n < posteriors.rows(); ++n) {
      auto posterior = tile_of(posteriors, n, tile);
      if (reach == 0) {
        posterior.colwise() = Cell(posterior.rowwise().mean() + least_prior);
      } else {
        const auto around =
            activity.col(std::min(white_.tiles(), tile + reach)) - activity.col(std::max<Index>(0, tile - reach + 1));
        posterior.rowwise() = (around.segment(n * frames, frames) + least_prior).transpose();
      }
      tile_of(closeness, n, 0) /= closest;
      for (int m = 0; m < white_.rows(); ++m) posterior = (posterior * tile_of(closeness, n, 0)).max(floors::factor);
      total += posterior;
    }
    for (int n = 0; n < posteriors.rows(); ++n) tile_of(posteriors, n, tile) /= total;
  });
}

}  // namespace unmix
