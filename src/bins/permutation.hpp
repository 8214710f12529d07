#pragma once

#include <vector>

#include "spectral/grid.hpp"

namespace unmix {

/// In bin f, source k is row `alignment[f * sources + k]`.
using Alignment = std::vector<int>;

/// Each bin is separated on its own, so its outputs may come in any order. Two things tell them apart: a source's share
/// of the power rises and falls at the same times in all bins (H. Sawada, S. Araki and S. Makino, 2011), and its direct
/// sound has the same delay in all. `power` is sources by frames, on a common scale within each bin; `steering` is
/// sources by microphones, and may be conjugated.
Alignment align_bins(RealGrid power, const BinMatrices& steering);

/// The same for sources that are well separated, and in order but for some bands. A voice's harmonics visit a band
/// among the `low_bins` only at some pitches, so that band can rise and fall with the other voice. Its delays still
/// tell, if they are heeded over all its bins together: neighbours that move alike are swapped as one.
Alignment align_bands(RealGrid power, const BinMatrices& steering, Index low_bins);

/// The rows of each bin in that order.
template <class Value>
Grid<Value> reordered(const Grid<Value>& grid, const Alignment& alignment) {
  Grid<Value> result = grid;
  for (Index bin = 0; bin < grid.bins(); ++bin) {
    for (int k = 0; k < grid.rows(); ++k) {
      const int row = alignment[bin * grid.rows() + k];
      if (row == k) continue;
      for (Index column = 0; column < grid.columns(); ++column) result.set(k, bin, column, grid.get(row, bin, column));
    }
  }
  return result;
}

}  // namespace unmix
