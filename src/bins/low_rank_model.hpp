#pragma once

#include <vector>

#include "bins/loop.hpp"
#include "core/random.hpp"

namespace unmix {

/// Each source's variance is a few spectra (bases) that come and go (activations): l_n = B_n H_n. Output m is Gaussian
/// with variance sum_n g_mn l_n. With g fixed at the identity this is ILRMA (D. Kitamura and others, 2016); with g
/// learned it is FastMNMF2 (K. Sekiguchi and others, 2020).
class LowRankModel final : public SourceModel {
 public:
  struct Shape {
    int sources;
    int bases;
    bool learns_gains;
  };
  /// Starts at random, for power shaped like `like`.
  LowRankModel(const Shape& shape, const Spectra& like, Random& random);
  /// Keeps these bases and gains, and fits only the activations, of each frame on its own.
  LowRankModel(RealGrid bases, std::vector<float> gains, Index frames);

  void fit(const RealGrid& power) override;
  void weigh(const RealGrid& power, Index tile, kernels::MutableCells weights) const override;
  /// Writes l_n for one tile: sources by frames.
  void source_variances(Index tile, kernels::MutableCells variances) const;

  const RealGrid& bases() const { return bases_; }            ///< Sources by bases.
  const std::vector<float>& gains() const { return gains_; }  ///< Outputs by sources. Empty for the identity.

 private:
  struct Ratios;
  void compare(const RealGrid& power, Index tile, Ratios& ratios) const;
  void update_bases(Index tile, Ratios& ratios);
  void update_gains(const RealGrid& power);
  Index activations_per_source() const;

  RealGrid bases_;
  Index frames_;
  Buffer<float> activations_;
  std::vector<float> gains_;
  bool learns_bases_;
};

}  // namespace unmix
