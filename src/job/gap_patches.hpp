#pragma once

#include "job/aligned_input.hpp"

namespace unmix {

/// A model's filters need every microphone. Where a recorder was not running they are wrong, and can leave more bleed
/// than there was. This separates those stretches with the microphones that were running, and patches them in.
class GapPatches {
 public:
  GapPatches(const Model& model, const AlignedInput& input, const Diagnosis& diagnosis, const Options& options);

  /// Takes the model's next outputs. The result is valid until the next call.
  AudioView mend(AudioView block);

 private:
  struct Patch {
    Index first = 0;  ///< The gap.
    Index end = 0;
    std::vector<bool> runs;  ///< For each output, whether its microphone was running.
    Index shift = 0;         ///< From a frame of the input to its place in `outputs_`.
  };

  std::vector<Patch> patches_;  // Where they overlap, the later counts.
  std::shared_ptr<const Recording> outputs_;
  Index reach_ = 0;  // By how much a patch is wider than its gap, on either side.
  Index position_ = 0;
  Audio mended_;
};

}  // namespace unmix
