#pragma once

#include "job/aligned_input.hpp"

namespace unmix {

/// The input, silent on every channel wherever one of its recorders was not running. A method that learned from
/// those stretches would take the missing microphone for a deaf one.
class Overlap final : public Recording {
 public:
  /// Only the files of `channels` count. If they have too little in common to learn from, nothing is hidden.
  Overlap(const AlignedInput& input, const std::vector<int>& channels);

  bool hides_anything() const { return !hidden_.empty(); }

  int channels() const override { return input_.channels(); }
  Index frames() const override { return input_.frames(); }
  int rate() const override { return input_.rate(); }
  void read(Index first, MutableAudioView block) const override;

 private:
  const AlignedInput& input_;
  Gaps hidden_;
};

}  // namespace unmix
