#pragma once

#include <map>

#include "model/parts.hpp"
#include "spectral/convolver.hpp"

namespace unmix {

/// Computes any stretch of a model's output from the input around it alone, so that stretches can be done in parallel.
class Applier {
 public:
  /// Throws `Error` if the recording is not of the model's shape.
  Applier(const Model& model, const Recording& recording);

  int outputs() const;
  /// Stretches start at multiples of this, and are at most this long.
  Index stretch() const { return stretch_; }

  /// Makes ready the filters for these frames, and forgets the others.
  void prepare(Index first, Index end);
  /// Several threads may call this at once.
  void fill(Index first, MutableAudioView out) const;

 private:
  // How much of a segment's output is used at a frame.
  float share(Index segment, Index frame) const;
  FilterBank used_columns(Index segment) const;
  Audio centred(const std::vector<int>& channels, Index first, Index frames) const;
  void by_matrix(Index first, MutableAudioView out) const;
  void by_filters(Index first, MutableAudioView out) const;
  void by_mask(Index first, MutableAudioView out) const;
  void fill_residual(Index first, MutableAudioView out) const;

  const Model::Parts& parts_;
  const Recording& recording_;
  std::vector<int> used_;  // The channels that any filter listens to. The others may not even be finite.
  Index stretch_;
  Index margin_ = 0;
  std::map<Index, PartitionedFilters> segments_;
};

}  // namespace unmix
