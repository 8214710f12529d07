#include "conversation/signatures.hpp"

#include <numbers>

#include "bins/whitening.hpp"
#include "kernels/bin_matrices.hpp"
#include "kernels/demixing.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

constexpr float least_onsets = 0.025F;  // Of a block's points. Noise alone has a fifth of that.

// One tile of a signature, as the real entries of a Hermitian matrix without its trace.
void pack(const BinMatrices& mean, const Cell& scale, Eigen::Ref<Eigen::VectorXf> out) {
  const int size = mean.rows();
  auto cells = Tile::Map(out.data(), tile_bins, Index{size} * size);
  Cell diagonal = Cell::Zero();
  for (int i = 0; i < size; ++i) diagonal += Cell::Map(mean.at(i, 0, i)) / size;
  for (int i = 0; i < size; ++i) {
    cells.col(i * size + i) = Cell::Map(mean.at(i, 0, i)) - diagonal;
    for (int j = 0; j < i; ++j) {
      cells.col(i * size + j) = Cell::Map(mean.at(i, 0, j)) * std::numbers::sqrt2_v<float>;
      cells.col(j * size + i) = Cell::Map(mean.at(i, 0, j) + tile_bins) * std::numbers::sqrt2_v<float>;
    }
  }
  cells.colwise() *= scale;
  // What all bins of a tile share is the direction, which neighbours share too. The rest is the seat's reflections.
  for (Index k = 0; k < cells.cols(); ++k) cells.col(k) -= cells.col(k).mean() / 2;
}

}  // namespace

SignatureScanner::SignatureScanner(const Array& array, const BinMatrices& room)
    : array_(array), whiten_(symmetric_whitening(room).whiten) {}

Index SignatureScanner::size() const { return (array_.framing.low_bins() - tile_bins) * square(Index{array_.size()}); }

Eigen::MatrixXf SignatureScanner::scan(Range range, Index frames) const {
  const Observation seen(array_, range, array_.framing.low_bins());
  const RealGrid onsets = seen.without_faults(seen.onsets());
  const int channels = array_.size();
  const Index tiles = onsets.tiles() - 1;
  const Index part = size() / tiles;
  Eigen::MatrixXf signatures(size(), range.count / frames);
  Eigen::ArrayXXf counts(signatures.cols(), tiles);
  for_tiles(tiles, [&](Index index) {
    const Index tile = index + 1;
    Spectra white(channels, tile_bins, range.count);
    kernels::matrix_product(whiten_.tile(tile), seen.spectra.tile(tile), white.tile(0));
    RealGrid weights(1, tile_bins, range.count);
    for (Index t = 0; t < range.count; ++t) {
      Cell power = Cell::Constant(1e-20F);
      for (int m = 0; m < channels; ++m)
        power += Cell::Map(white.at(m, 0, t)).square() + Cell::Map(white.at(m, 0, t) + tile_bins).square();
      Cell::Map(weights.at(0, 0, t)) = Cell::Map(onsets.at(0, tile, t)) / power;
    }
    BinMatrices mean(channels, tile_bins, channels);
    for (Index block = 0; block < signatures.cols(); ++block) {
      const Index first = block * frames;
      kernels::weighted_covariances({white.at(0, 0, first), channels, frames, white.row_stride()},
                                    {weights.at(0, 0, first), 1, frames, 0}, mean.tile(0));
      const Cell count = tile_of(onsets, 0, tile).middleCols(first, frames).rowwise().sum();
      pack(mean, (count + 2).inverse(), signatures.col(block).segment(index * part, part));
      counts(block, index) = count.mean() / static_cast<float>(frames);
    }
  });
  for (Index block = 0; block < signatures.cols(); ++block)
    signatures.col(block) *= counts.row(block).mean() > least_onsets ? 1 / (signatures.col(block).norm() + 1e-20F) : 0;
  return signatures;
}

}  // namespace unmix
