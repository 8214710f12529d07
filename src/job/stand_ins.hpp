#pragma once

#include "model/parts.hpp"
#include "pipeline/excerpt.hpp"

namespace unmix {

/// Models that give the outputs of another from fewer microphones. These may be fewer than the sources, so the models
/// are masks. They learn where each source sounds from by watching the whole model at work.
class StandIns {
 public:
  /// The `useful` microphones all run together in `recording`. The arguments are borrowed.
  StandIns(const Model& whole, const Recording& recording, const Diagnosis& diagnosis)
      : whole_(whole), recording_(recording), diagnosis_(diagnosis) {}

  /// With a single microphone, or where masks are forbidden, the model passes the sound on as it is.
  Model model_for(const std::vector<int>& running);

 private:
  void watch();
  Mask mask_for(const std::vector<int>& running) const;
  std::vector<int> rows_of(const std::vector<int>& microphones) const;

  const Model& whole_;
  const Recording& recording_;
  const Diagnosis& diagnosis_;
  Excerpt excerpt_;
  Field dominance_;  // At each point of the excerpt's spectra: near 1 for a source that is alone, else near 0.
};

}  // namespace unmix
