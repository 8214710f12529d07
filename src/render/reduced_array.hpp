#pragma once

#include <map>

#include "diagnosis/excerpt.hpp"
#include "model/stages.hpp"

namespace unmix {

/// A model's filters need every microphone. This gives their outputs from fewer, which may be fewer than the sources;
/// so it uses masks. They learn where each source sounds from by watching the filters at work.
class ReducedArray {
 public:
  /// For one seating, which holds `within` that part of the recording. The references are borrowed.
  ReducedArray(const Model::Parts& parts, int seating, const Recording& recording, const Diagnosis& diagnosis,
               Piece within);

  /// With a single microphone left, or where masks are forbidden, the sound is passed on as it is.
  SharedRecording without(const std::vector<int>& untrusted);

 private:
  void watch();
  Mask mask_for(const std::vector<int>& running) const;
  std::vector<int> rows_of(const std::vector<int>& microphones) const;

  const Model::Parts& parts_;
  int seating_;
  const Recording& recording_;
  Diagnosis diagnosis_;  // Its useful channels are those that the filters listen to.
  Piece within_;
  Excerpt excerpt_;
  RealGrid dominance_;  // At each point of the excerpt's spectra: near 1 for a source that is alone, else near 0.
  std::map<std::vector<int>, std::shared_ptr<const Mask>> masks_;
};

}  // namespace unmix
