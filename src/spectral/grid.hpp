#pragma once

#include <complex>
#include <type_traits>

#include "core/numbers.hpp"
#include "kernels/tiles.hpp"

namespace unmix {

using kernels::tile_bins;

/// Values over rows, frequency bins and columns, stored as [row][tile][column][cell] for the kernels.
/// The bins that pad the last tile hold harmless values, which nothing may count.
template <class Value>
class Grid {
 public:
  static constexpr bool is_complex = !std::is_same_v<Value, float>;
  static constexpr Index cell = is_complex ? kernels::complex_cell : tile_bins;

  Grid() = default;
  /// Uninitialised.
  Grid(int rows, Index bins, Index columns)
      : rows_(rows), bins_(bins), columns_(columns), values_(rows * tiles() * tile_stride()) {}
  Grid(int rows, Index bins, Index columns, float fill) : Grid(rows, bins, columns) {
    std::ranges::fill(values_, fill);
  }

  int rows() const { return rows_; }
  Index bins() const { return bins_; }
  Index columns() const { return columns_; }
  Index tiles() const { return ceil_div(bins_, tile_bins); }
  Index tile_stride() const { return columns_ * cell; }
  Index row_stride() const { return tiles() * tile_stride(); }

  const float* at(int row, Index tile, Index column = 0) const { return values_.data() + offset(row, tile, column); }
  float* at(int row, Index tile, Index column = 0) { return values_.data() + offset(row, tile, column); }
  kernels::Cells tile(Index index) const { return {at(0, index), rows_, columns_, row_stride()}; }
  kernels::MutableCells tile(Index index) { return {at(0, index), rows_, columns_, row_stride()}; }
  const Buffer<float>& values() const { return values_; }
  Buffer<float>& values() { return values_; }

  Value get(int row, Index bin, Index column = 0) const {
    const float* value = at(row, bin / tile_bins, column) + bin % tile_bins;
    if constexpr (is_complex) {
      return {value[0], value[tile_bins]};
    } else {
      return *value;
    }
  }
  void set(int row, Index bin, Index column, Value to) {
    float* value = at(row, bin / tile_bins, column) + bin % tile_bins;
    value[0] = std::real(to);
    if constexpr (is_complex) value[tile_bins] = to.imag();
  }

 private:
  Index offset(int row, Index tile, Index column) const {
    return row * row_stride() + tile * tile_stride() + column * cell;
  }

  int rows_ = 0;
  Index bins_ = 0;
  Index columns_ = 0;
  Buffer<float> values_;
};

/// Channels by frames.
using Spectra = Grid<std::complex<float>>;
/// A complex matrix for each bin.
using BinMatrices = Grid<std::complex<float>>;
/// Real values, such as power: sources by frames.
using RealGrid = Grid<float>;

}  // namespace unmix
