#pragma once

#include <optional>

#include "bins/low_rank_sources.hpp"
#include "unmix/summary.hpp"

namespace unmix {

struct TextbookResult {
  BinMatrices demixing;  ///< sources x channels, of arbitrary scale. For FastMNMF2, components x channels.
  std::optional<LowRankSources> shares;  ///< For FastMNMF2: how the components are shared among the sources.
  Settings settings;
  std::vector<double> steps;  ///< How much each iteration changed the matrices, relative to their size.
};

/// AuxIVA, ILRMA or FastMNMF2, as `options.method` says, started from the microphones themselves. With more of those
/// than `sources`, AuxIVA treats the rest as background, and ILRMA works on the principal components.
TextbookResult run_textbook_method(const Spectra& spectra, int sources, const Options& options);

}  // namespace unmix
