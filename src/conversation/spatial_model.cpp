#include "conversation/spatial_model.hpp"

#include "bins/whitening.hpp"
#include "kernels/bin_matrices.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

constexpr float weakest_direction = 1e-4F;

// Whitening magnifies the rounding of a covariance, which must not make it indefinite.
BinMatrices above_rounding(BinMatrices rows) {
  for (int m = 0; m < rows.columns(); ++m) {
    for (Index tile = 0; tile < rows.tiles(); ++tile) Cell::Map(rows.at(m, tile, m)) *= 1 + 3e-6F;
  }
  return rows;
}

SpatialModel::Source source_from(const BinMatrices& rows, const BinMatrices& whiten) {
  const auto microphones = static_cast<int>(rows.columns());
  const int size = whiten.rows();
  const BinMatrices half = product(rows, adjoint(whiten));
  SpatialModel::Source source{product(whiten, some_rows(half, 0, microphones)), identity(size, rows.bins(), size),
                              some_rows(half, microphones, rows.rows() - microphones)};
  for_tiles(rows.tiles(), [&](Index tile) {
    const auto divide = [&](const Cell& by) {
      for (int m = 0; m < size; ++m) tile_of(source.covariance, m, tile).colwise() /= by;
      for (int row = 0; row < source.paths.rows(); ++row) tile_of(source.paths, row, tile).colwise() /= by;
    };
    Cell mean = Cell::Constant(1e-20F);
    for (int m = 0; m < size; ++m) mean += Cell::Map(source.covariance.at(m, tile, m)).max(0) / size;
    divide(mean);
    BinMatrices copy(size, tile_bins, size);
    for (int m = 0; m < size; ++m) {
      Cell::Map(source.covariance.at(m, tile, m)) += weakest_direction;
      tile_of(copy, m, 0) = tile_of(source.covariance, m, tile);
    }
    alignas(64) Cell log_squared_determinant;
    kernels::solve(copy.tile(0), source.precision.tile(tile), log_squared_determinant.data());
    const Cell root = (log_squared_determinant / (2 * size)).exp().max(weakest_direction);
    divide(root);
    for (int m = 0; m < size; ++m) tile_of(source.precision, m, tile).colwise() *= root;
  });
  return source;
}

}  // namespace

SpatialModel::SpatialModel(const std::vector<const BinMatrices*>& covariances, MicrophoneSet untrusted) {
  const auto microphones = static_cast<int>(covariances[0]->columns());
  const Index bins = covariances[0]->bins();
  std::vector<int> trusted;
  for (int m = 0; m < microphones; ++m) {
    if ((untrusted >> m & 1) == 0) trusted.push_back(m);
  }
  BinMatrices sum(microphones, bins, microphones, 0);
  for (const BinMatrices* one : covariances) as_array(sum) += Eigen::ArrayXf::Map(one->at(0, 0), as_array(sum).size());
  load_diagonal(sum, 1e-5F, 1e-9F);
  const BinMatrices pick = chosen_rows(identity(microphones, bins, microphones), trusted);
  whiten = product(principal_components(product(product(pick, sum), adjoint(pick)), pick.rows()).whiten, pick);
  for (const BinMatrices* one : covariances) sources.push_back(source_from(above_rounding(*one), whiten));
}

BinMatrices SpatialModel::whitened(const BinMatrices& noise) const {
  BinMatrices white = product(product(whiten, above_rounding(noise)), adjoint(whiten));
  load_diagonal(white, 1e-4F, 1e-9F);
  return white;
}

BinMatrices SpatialModel::stacked(BinMatrices Source::*kind, const std::vector<int>& chosen) const {
  const BinMatrices& first = sources[0].*kind;
  BinMatrices stack(first.rows() * static_cast<int>(chosen.size()), first.bins(), first.columns());
  float* next = stack.values().data();
  for (const int source : chosen) next = std::ranges::copy((sources[source].*kind).values(), next).out;
  return stack;
}

}  // namespace unmix
