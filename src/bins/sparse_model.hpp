#pragma once

#include <vector>

#include "bins/loop.hpp"

namespace unmix {

/// Each source has a variance of its own at every time and frequency: its power there, averaged with the frames on
/// either side. The cost is the logarithm of that. It leaves so much free that it suits only a matrix shared by all
/// bins, which it then fits to the many points where a source is silent.
class SparseModel final : public SourceModel {
 public:
  /// Hiss is correlated between the outputs, so points that hold nothing else would pull the matrix towards taking the
  /// hiss apart. Variances stay `hiss_margin` times above it. That floor moves with the outputs, and the cost with it.
  explicit SparseModel(float hiss_margin) : hiss_margin_(hiss_margin) {}

  void fit(const RealGrid& power) override;
  void weigh(const RealGrid& power, Index tile, kernels::MutableCells weights) const override;

 private:
  float hiss_margin_;
  std::vector<float> floors_;
};

}  // namespace unmix
