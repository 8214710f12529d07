#include "conversation/wiener.hpp"

#include "kernels/bin_matrices.hpp"
#include "kernels/guided.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {

Wiener::Wiener(const SpatialModel& model, const BinMatrices& white_noise, const std::vector<int>& sources)
    : whiten_(model.whiten),
      noise_(white_noise),
      covariances_(model.stacked(&SpatialModel::Source::covariance, sources)),
      precisions_(model.stacked(&SpatialModel::Source::precision, sources)),
      paths_(model.stacked(&SpatialModel::Source::paths, sources)) {}

Spectra Wiener::whitened(const Spectra& microphones, Index tile) const {
  Spectra white(whiten_.rows(), tile_bins, microphones.columns());
  kernels::matrix_product(whiten_.tile(tile), microphones.tile(tile), white.tile(0));
  return white;
}

Spectra Wiener::by_direction(const Spectra& microphones, const Eigen::ArrayXXf& active, Index first_tile) const {
  Spectra out(outputs(), microphones.bins(), microphones.columns());
  for (int row = 0; row < out.rows(); ++row) std::fill_n(out.at(row, 0), first_tile * out.tile_stride(), 0.0F);
  for_tile_groups(out.tiles() - first_tile, [&](Index /*group*/, Index first, Index end) {
    RealGrid posteriors(static_cast<int>(active.rows()), tile_bins, out.columns());
    RealGrid variances(posteriors.rows(), tile_bins, out.columns());
    for (Index tile = first_tile + first; tile < first_tile + end; ++tile) {
      const Spectra white = whitened(microphones, tile);
      kernels::angular_posteriors(precisions_.tile(tile), white.tile(0), active.data(), posteriors.tile(0),
                                  variances.tile(0));
      kernels::wiener_filter(covariances_.tile(tile), noise_.tile(tile), paths_.tile(tile), variances.tile(0),
                             active.data(), white.tile(0), out.tile(tile));
    }
  });
  return out;
}

// Each source's variance is the power of its estimate, and never far below the others'.
RealGrid Wiener::variances_from(const Spectra& estimates, int guide, Index tile) const {
  constexpr float stray = 0.03F;
  const Index frames = estimates.columns();
  const int size = whiten_.rows();
  RealGrid variances(estimates.rows(), tile_bins, frames);
  Tile total = Tile::Zero(tile_bins, frames);
  for (int n = 0; n < estimates.rows(); ++n) {
    const auto parts = tile_of(estimates, n, tile);
    auto power = tile_of(variances, n, 0);
    for (Index t = 0; t < frames; ++t) power.col(t) = parts.col(2 * t).square() + parts.col(2 * t + 1).square();
    total += power;
  }
  BinMatrices scaled(1, tile_bins, size);
  BinMatrices at_unit_variance(1, tile_bins, 1);
  for (int n = 0; n < estimates.rows(); ++n) {
    const kernels::Cells path = paths_.tile(tile).some_rows(n * outputs() / estimates.rows() + guide, 1);
    kernels::matrix_product(path, precisions_.tile(tile).some_rows(Index{n} * size, size), scaled.tile(0));
    kernels::adjoint_product(scaled.tile(0), path, 1, at_unit_variance.tile(0));
    const Cell scale = (Cell::Map(at_unit_variance.at(0, 0)).max(0) + 1e-30F).inverse();
    auto power = tile_of(variances, n, 0);
    power = ((power + stray * total).colwise() * scale).min(1e12F);
  }
  return variances;
}

Spectra Wiener::by_estimates(const Spectra& microphones, const Eigen::ArrayXXf& active, const Spectra& estimates,
                             int guide) const {
  Spectra out(outputs(), microphones.bins(), microphones.columns());
  for_tiles(out.tiles(), [&](Index tile) {
    kernels::wiener_filter(covariances_.tile(tile), noise_.tile(tile), paths_.tile(tile),
                           variances_from(estimates, guide, tile).tile(0), active.data(),
                           whitened(microphones, tile).tile(0), out.tile(tile));
  });
  return out;
}

}  // namespace unmix
