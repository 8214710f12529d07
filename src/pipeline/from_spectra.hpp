#pragma once

#include "pipeline/solution.hpp"

namespace unmix {

/// How the methods that end in a matrix or a mask for each bin make a `Solution` of that. `spectra` are those of all
/// the excerpt's channels.

/// `demixing` is sources by useful channels.
Solution solution_from_matrices(const Excerpt& excerpt, const Options& options, const Spectra& spectra,
                                const BinMatrices& demixing);

/// The mask's outputs are still to be chosen.
Solution solution_from_mask(const Excerpt& excerpt, const Options& options, const Spectra& spectra, Mask mask);

}  // namespace unmix
