#pragma once

#include <Eigen/Core>
#include <functional>

#include "spectral/grid.hpp"

/// Linear algebra on a matrix for each frequency bin. Spectra are such matrices too: channels by frames.
namespace unmix {

/// How many pieces a loop over tiles is cut into. It is fixed, so that sums are the same on any number of threads.
inline constexpr Index tile_groups = 8;

/// Calls `task(group, first, end)` in parallel on the `tile_groups` ranges that cover `tiles`.
void for_tile_groups(Index tiles, const std::function<void(Index group, Index first, Index end)>& task);
void for_tiles(Index tiles, const std::function<void(Index tile)>& task);

/// A real cell, and a row of them.
using Cell = Eigen::Array<float, tile_bins, 1>;
using Tile = Eigen::Array<float, tile_bins, Eigen::Dynamic>;

/// One row of one tile, with a column for each real cell; a complex cell makes two.
template <class AnyGrid>
auto tile_of(AnyGrid& grid, int row, Index tile) {
  return Tile::Map(grid.at(row, tile), tile_bins, grid.tile_stride() / tile_bins);
}

/// Every stored float, padding included.
template <class Value>
auto as_array(Grid<Value>& grid) {
  return Eigen::ArrayXf::Map(grid.values().data(), std::ssize(grid.values()));
}

BinMatrices identity(int rows, Index bins, Index columns);
BinMatrices adjoint(const BinMatrices& matrices);
BinMatrices some_rows(const BinMatrices& matrices, int first, int count);

/// In any order, and any number of times.
BinMatrices chosen_rows(const BinMatrices& matrices, const std::vector<int>& rows);

/// a b
BinMatrices product(const BinMatrices& a, const BinMatrices& b);
/// The mean over the columns of a b^H: for spectra, their cross-spectral matrices.
BinMatrices covariance(const BinMatrices& a, const BinMatrices& b);
/// |demixing spectra|^2
RealGrid output_power(const BinMatrices& demixing, const Spectra& spectra);

/// Turns `right` into left^-1 right, and destroys `left`. Returns the mean over the bins of log |det left|^2.
double solve_in_place(BinMatrices& left, BinMatrices& right);
BinMatrices inverse(BinMatrices matrices);
/// The inverse of the spectra's covariance, steadied so that it is finite even if that is singular.
BinMatrices precision_of(const Spectra& spectra);
/// The matrices M for which M `from` is nearest to `to`.
BinMatrices regression(const Spectra& to, const Spectra& from);

/// Multiplies the diagonal by 1 + `share`, and adds `floor`.
void load_diagonal(BinMatrices& matrices, float share, float floor);
/// Zeroes the entries for which `keep(row, column)` is false.
void keep_columns(BinMatrices& matrices, const std::function<bool(int row, Index column)>& keep);
/// Multiplies each row by `factor(row, bin)`.
void scale_rows(BinMatrices& matrices, const std::function<std::complex<float>(int row, Index bin)>& factor);

/// The same by `gains`, which has one column, and one row or as many, on any number of bins from zero frequency to the
/// highest.
void scale_rows(BinMatrices& matrices, const RealGrid& gains);

struct BinEigenpairs {
  RealGrid values;      ///< One column, largest first.
  BinMatrices vectors;  ///< Each row is the adjoint of an eigenvector.
};
BinEigenpairs hermitian_eigen(BinMatrices matrices);

}  // namespace unmix
