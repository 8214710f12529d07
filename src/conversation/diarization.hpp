#pragma once

#include "conversation/array.hpp"
#include "conversation/conversation.hpp"
#include "conversation/turns.hpp"
#include "unmix/options.hpp"

namespace unmix {

/// Who speaks when.
struct Diarization : Turns {
  Eigen::ArrayXXf energy;  ///< Places by short frames: at the first microphone, in the band of speech.
  double energy_between_turns = 0;

  /// Where a place is heard with no other, nor the echo of one, and no microphone has a fault.
  std::vector<Range> alone(Index place, const Array& array) const;
};

/// Of the conversation, this needs only the background and each place's onsets.
Diarization diarize(const Array& array, const Conversation& conversation, const Progress& progress);

}  // namespace unmix
