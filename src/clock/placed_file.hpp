#pragma once

#include <utility>
#include <vector>

#include "clock/time_map.hpp"

namespace unmix {

/// Stretches of frames in which a recorder was not running: first and end.
using Gaps = std::vector<std::pair<Index, Index>>;

/// Silences the gaps in a block that starts at frame `first`, and fades the audio beside them, where a step would
/// make the filters ring.
void fade_around(const Gaps& gaps, int rate, Index first, MutableAudioView block);

/// A borrowed file on the common clock, which has `frames` frames.
class PlacedFile final : public Recording {
 public:
  PlacedFile(const Recording& file, TimeMap map, Index frames);

  const TimeMap& map() const { return map_; }
  /// Those that are longer than their fades.
  const Gaps& gaps() const { return gaps_; }

  int channels() const override { return file_->channels(); }
  Index frames() const override { return frames_; }
  int rate() const override { return file_->rate(); }
  void read(Index first, MutableAudioView block) const override;

 private:
  const Recording* file_;
  TimeMap map_;
  Index frames_;
  Gaps gaps_;
};

}  // namespace unmix
