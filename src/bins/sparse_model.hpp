#pragma once

#include "bins/loop.hpp"

namespace unmix {

/// Each source has a variance of its own at every time and frequency: its power there, averaged with the frames on
/// either side. The cost is the logarithm of that. It leaves so much free that it suits only a matrix shared by all
/// bins, which it then fits to the many points where a source is silent.
class SparseModel final : public SourceModel {
 public:
  void fit(const Field& /*power*/) override {}
  void weigh(const Field& power, Index tile, kernels::MutableCells weights) const override;
};

}  // namespace unmix
