#pragma once

#include "spectral/grid.hpp"

namespace unmix {

/// From steering vectors (sources by channels), each channel's phase against the first, at unit magnitude: sources by
/// one column fewer.
BinMatrices relative_phases(const BinMatrices& steering);

/// For each row and column, the pure delay that fits `phases` best, times how well it fits: from 0 for a diffuse echo
/// to 1 for direct sound alone.
BinMatrices direct_paths(const BinMatrices& phases);

}  // namespace unmix
