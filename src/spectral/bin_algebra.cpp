#include "spectral/bin_algebra.hpp"

#include <span>

#include "core/parallel.hpp"
#include "kernels/bin_matrices.hpp"
#include "kernels/demixing.hpp"

namespace unmix {

void for_tile_groups(Index tiles, const std::function<void(Index, Index, Index)>& task) {
  parallel_for(tile_groups,
               [&](Index group) { task(group, tiles * group / tile_groups, tiles * (group + 1) / tile_groups); });
}

void for_tiles(Index tiles, const std::function<void(Index)>& task) {
  parallel_ranges(tiles, ceil_div(tiles, 32), [&](Index first, Index end) {
    for (Index tile = first; tile < end; ++tile) task(tile);
  });
}

BinMatrices identity(int rows, Index bins, Index columns) {
  BinMatrices matrices(rows, bins, columns, 0);
  for (int row = 0; row < std::min<Index>(rows, columns); ++row) {
    for (Index tile = 0; tile < matrices.tiles(); ++tile) std::fill_n(matrices.at(row, tile, row), tile_bins, 1.0F);
  }
  return matrices;
}

BinMatrices adjoint(const BinMatrices& matrices) {
  BinMatrices result(static_cast<int>(matrices.columns()), matrices.bins(), matrices.rows());
  for_tiles(matrices.tiles(), [&](Index tile) {
    for (int row = 0; row < matrices.rows(); ++row) {
      for (int column = 0; column < matrices.columns(); ++column) {
        const float* cell = matrices.at(row, tile, column);
        float* imaginary = std::copy_n(cell, tile_bins, result.at(column, tile, row));
        std::transform(cell + tile_bins, cell + 2 * tile_bins, imaginary, std::negate());
      }
    }
  });
  return result;
}

BinMatrices some_rows(const BinMatrices& matrices, int first, int count) {
  BinMatrices result(count, matrices.bins(), matrices.columns());
  std::copy_n(matrices.at(first, 0), result.values().size(), result.values().data());
  return result;
}

BinMatrices chosen_rows(const BinMatrices& matrices, const std::vector<int>& rows) {
  BinMatrices result(static_cast<int>(rows.size()), matrices.bins(), matrices.columns());
  for (int k = 0; k < result.rows(); ++k) std::copy_n(matrices.at(rows[k], 0), result.row_stride(), result.at(k, 0));
  return result;
}

BinMatrices product(const BinMatrices& a, const BinMatrices& b) {
  BinMatrices result(a.rows(), a.bins(), b.columns());
  for_tiles(a.tiles(), [&](Index tile) { kernels::matrix_product(a.tile(tile), b.tile(tile), result.tile(tile)); });
  return result;
}

BinMatrices covariance(const BinMatrices& a, const BinMatrices& b) {
  BinMatrices result(a.rows(), a.bins(), b.rows());
  const float mean = 1 / static_cast<float>(a.columns());
  for_tiles(a.tiles(),
            [&](Index tile) { kernels::adjoint_product(a.tile(tile), b.tile(tile), mean, result.tile(tile)); });
  return result;
}

RealGrid output_power(const BinMatrices& demixing, const Spectra& spectra) {
  RealGrid power(demixing.rows(), spectra.bins(), spectra.columns());
  for_tiles(spectra.tiles(),
            [&](Index tile) { kernels::output_power(demixing.tile(tile), spectra.tile(tile), power.tile(tile)); });
  return power;
}

double solve_in_place(BinMatrices& left, BinMatrices& right) {
  Buffer<float> logs(left.tiles() * tile_bins);
  for_tiles(left.tiles(),
            [&](Index tile) { kernels::solve(left.tile(tile), right.tile(tile), &logs[tile * tile_bins]); });
  return Eigen::ArrayXf::Map(logs.data(), left.bins()).cast<double>().mean();
}

BinMatrices inverse(BinMatrices matrices) {
  BinMatrices result = identity(matrices.rows(), matrices.bins(), matrices.rows());
  solve_in_place(matrices, result);
  return result;
}

BinMatrices precision_of(const Spectra& spectra) {
  BinMatrices matrices = covariance(spectra, spectra);
  load_diagonal(matrices, 1e-4F, 1e-10F);
  return inverse(std::move(matrices));
}

BinMatrices regression(const Spectra& to, const Spectra& from) {
  return product(covariance(to, from), precision_of(from));
}

void load_diagonal(BinMatrices& matrices, float share, float floor) {
  for (int row = 0; row < matrices.rows(); ++row) {
    for (Index tile = 0; tile < matrices.tiles(); ++tile) {
      for (float& value : std::span(matrices.at(row, tile, row), tile_bins)) value += value * share + floor;
    }
  }
}

void keep_columns(BinMatrices& matrices, const std::function<bool(int, Index)>& keep) {
  for (int row = 0; row < matrices.rows(); ++row) {
    for (Index column = 0; column < matrices.columns(); ++column) {
      if (keep(row, column)) continue;
      for (Index tile = 0; tile < matrices.tiles(); ++tile)
        std::fill_n(matrices.at(row, tile, column), BinMatrices::cell, 0.0F);
    }
  }
}

void scale_rows(BinMatrices& matrices, const std::function<std::complex<float>(int, Index)>& factor) {
  for_tiles(matrices.tiles(), [&](Index tile) {
    BinMatrices factors(1, tile_bins, 1, 0);
    for (int row = 0; row < matrices.rows(); ++row) {
      for (Index bin = tile * tile_bins; bin < std::min(matrices.bins(), (tile + 1) * tile_bins); ++bin) {
        factors.set(0, bin % tile_bins, 0, factor(row, bin));
      }
      const kernels::MutableCells cells = matrices.tile(tile).some_rows(row, 1);
      kernels::matrix_product(factors.tile(0), cells, cells);
    }
  });
}

void scale_rows(BinMatrices& matrices, const RealGrid& gains) {
  const double ratio = static_cast<double>(gains.bins() - 1) / static_cast<double>(matrices.bins() - 1);
  scale_rows(matrices, [&](int row, Index bin) {
    const int k = row % gains.rows();
    const double at = static_cast<double>(bin) * ratio;
    const Index below = std::min(static_cast<Index>(at), gains.bins() - 2);
    return gains.get(k, below) +
           (gains.get(k, below + 1) - gains.get(k, below)) * static_cast<float>(at - static_cast<double>(below));
  });
}

BinEigenpairs hermitian_eigen(BinMatrices matrices) {
  const int size = matrices.rows();
  BinEigenpairs pairs{RealGrid(size, matrices.bins(), 1), BinMatrices(size, matrices.bins(), size)};
  for_tiles(matrices.tiles(), [&](Index tile) {
    kernels::diagonalise(matrices.tile(tile), pairs.vectors.tile(tile));
    for (int k = 0; k < size; ++k) std::copy_n(matrices.at(k, tile, k), tile_bins, pairs.values.at(k, tile));
  });
  return pairs;
}

}  // namespace unmix
