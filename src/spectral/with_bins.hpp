#pragma once

#include "spectral/grid.hpp"

namespace unmix {

/// Cut off, or padded with silence, to that many bins.
inline Spectra with_bins(const Spectra& spectra, Index bins) {
  Spectra out(spectra.rows(), bins, spectra.columns(), 0);
  for (int row = 0; row < out.rows(); ++row)
    std::copy_n(spectra.at(row, 0), std::min(spectra.row_stride(), out.row_stride()), out.at(row, 0));
  return out;
}

}  // namespace unmix
