#pragma once

#include "render/reduced_array.hpp"
#include "unmix/timeline.hpp"

namespace unmix {

/// Separates each segment of a timeline in the way that suits it, and cross-fades them. Any stretch is computed from
/// the input around it alone, so stretches can be done in parallel. It borrows its arguments.
class Layers {
 public:
  Layers(const Model& model, const Recording& recording, const Timeline& timeline, const Diagnosis& diagnosis);

  /// Stretches start at multiples of this, and are at most this long.
  Index stretch() const { return stretch_for(parts_); }

  /// What is separated: the recording without its faults.
  const Recording& trusted() const { return *trusted_; }

  /// Makes ready what these frames need, and forgets the rest.
  void prepare(Index first, Index end);
  /// Several threads may call this at once.
  void fill(Index first, MutableAudioView out) const;

 private:
  // Neighbouring segments that are separated alike. A layer fades in over those before it, and out again.
  struct Layer {
    Index first = 0;
    Index end = 0;
    int seating = 0;
    std::vector<int> untrusted;
    Index reach = 0;  // How far it goes beyond its segments, fades included.
    Index fade = 0;
    SharedRecording sound;  // While it is needed.
  };

  void add_layers(bool faulty);
  SharedRecording sound_of(const Layer& layer);
  void blend(const Layer& layer, Index first, MutableAudioView out) const;

  const Model::Parts& parts_;
  const Recording& recording_;
  const Timeline& timeline_;
  const Diagnosis& diagnosis_;
  SharedRecording trusted_;
  std::vector<Layer> layers_;
  std::map<int, ReducedArray> reduced_;  // By seating.
};

}  // namespace unmix
