#pragma once

#include "unmix/recording.hpp"

namespace unmix {

/// One channel of a borrowed recording.
class OneChannel final : public Recording {
 public:
  OneChannel(const Recording& recording, int channel) : recording_(&recording), channel_(channel) {}

  int channels() const override { return 1; }
  Index frames() const override { return recording_->frames(); }
  int rate() const override { return recording_->rate(); }
  void read(Index first, MutableAudioView block) const override {
    if (recording_->channels() == 1) return recording_->read(first, block);
    copy_frames(recording_->excerpt(first, block.frames()).channel(channel_), 0, block);
  }

 private:
  const Recording* recording_;
  int channel_;
};

}  // namespace unmix
