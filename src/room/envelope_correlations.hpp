#pragma once

#include "spectral/grid.hpp"

namespace unmix {

/// For each signal j (a row), bin and signal k (a column): how far k's other bins below 4 kHz rise and fall as this bin
/// of j does.
struct EnvelopeCorrelations {
  /// A sum of the fourth powers of the correlations, in which a few close matches, such as the partials of one note,
  /// outweigh many loose ones.
  RealGrid anywhere;
  /// A sum of the correlations themselves, within about 130 Hz.
  RealGrid nearby;
};

/// The bins are those of 64 ms frames. `weights` has one column: each bin's say.
EnvelopeCorrelations envelope_correlations(const RealGrid& envelopes, const RealGrid& weights);

}  // namespace unmix
