#pragma once

#include <functional>

#include "spectral/grid.hpp"

namespace unmix {

/// What sources are believed to look like. It turns the outputs' power into a weight for each time and frequency.
class SourceModel {
 public:
  virtual ~SourceModel() = default;
  /// Moves the model's own parameters towards `power`, never lowering the likelihood.
  virtual void fit(const RealGrid& power) = 0;
  /// Writes the weights of one tile: outputs by frames. Several threads call this at once, so it may
  /// read no other tile of `power`.
  virtual void weigh(const RealGrid& power, Index tile, kernels::MutableCells weights) const = 0;
  /// Whether all the bins of a frame get one weight, from their mean power. The loop then spares itself the field of
  /// power, and gives `fit` and `weigh` a few pooled bins with the same mean.
  virtual bool pools_bins() const { return false; }
};

/// Improves the demixing matrices W, given for each output k the weighted covariance V_k, stacked. It never raises
/// sum_k w_k V_k w_k^H - log |det W|^2, summed over the bins.
class UpdateRule {
 public:
  virtual ~UpdateRule() = default;
  /// Takes one tile. Several threads call this at once, each for a `group` of its own.
  virtual void update(kernels::Cells covariances, Index group, kernels::MutableCells demixing) = 0;
  /// Follows the last tile.
  virtual void finish(BinMatrices& /*demixing*/) {}
  /// Whether all the bins get one matrix, which is known only after `finish`.
  virtual bool pools_bins() const { return false; }
};

/// The frequency-domain loop. `spectra` should have a power near 1 in every bin that matters. `after_round`, if
/// given, is told how many rounds are done.
void demix(const Spectra& spectra, SourceModel& model, UpdateRule& rule, int rounds, BinMatrices& demixing,
           const std::function<void(int)>& after_round = {});

}  // namespace unmix
