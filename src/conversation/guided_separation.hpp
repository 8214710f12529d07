#pragma once

#include <memory>

#include "conversation/conversation.hpp"
#include "conversation/spatial_model.hpp"
#include "unmix/timeline.hpp"

namespace unmix {

/// Each talker of a conversation alone, by a multichannel Wiener filter that knows from the timeline who speaks. An
/// output is silent outside its talker's turns.
class GuidedSeparation final : public Recording {
 public:
  /// `microphones` are the conversation's, of which it does not listen to the `untrusted`. It borrows the rest.
  GuidedSeparation(const Conversation& conversation, const Timeline& timeline,
                   std::shared_ptr<const Recording> microphones, MicrophoneSet untrusted);

  /// It is cheapest to read this many frames at a time. Nothing may be read before the start.
  static Index stretch(int rate);

  int channels() const override { return talkers_ * width_; }
  Index frames() const override { return microphones_->frames(); }
  int rate() const override { return microphones_->rate(); }
  void read(Index first, MutableAudioView block) const override;

 private:
  struct Turn {
    Index first;
    Index end;
  };
  struct Stretch;

  Stretch turns_around(Index first, Index end) const;
  Audio add_high_band(Range context, Range wanted, const Stretch& turns, MutableAudioView voices) const;
  Audio separate_low_band(AudioView low, Index origin, const Stretch& turns) const;

  const Conversation& conversation_;
  const Timeline& timeline_;
  std::shared_ptr<const Recording> microphones_;
  Framing framing_;
  int talkers_ = 0;
  int width_;  // Outputs of each talker.
  SpatialModel short_model_;
  SpatialModel long_model_;
  BinMatrices short_noise_;
  BinMatrices long_noise_;
};

/// Which of the conversation's places a talker's own place is.
int place_of(const Conversation& conversation, Presence presence);

}  // namespace unmix
