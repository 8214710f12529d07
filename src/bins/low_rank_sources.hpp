#pragma once

#include <vector>

#include "spectral/grid.hpp"

namespace unmix {

/// FastMNMF2's model of the components: see `LowRankModel`.
struct LowRankSources {
  RealGrid bases;            ///< sources x bases
  std::vector<float> gains;  ///< components x sources
};

}  // namespace unmix
