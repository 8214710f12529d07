#pragma once

#include <Eigen/Core>

#include "conversation/array.hpp"
#include "conversation/conversation.hpp"
#include "unmix/options.hpp"

namespace unmix {

/// Who speaks when. Each array has a row for each place, and a column for each short frame.
struct Diarization {
  using Flags = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic>;

  Flags active;
  Eigen::ArrayXXf energy;  ///< At the first microphone, in the band of speech.
  double energy_between_turns = 0;
  /// The frames in which speech comes from none of the places. It is given to the likeliest, so as not to be lost.
  Flags strange;

  /// The share of the speech that is strange.
  double strange_share() const;
  /// Where a place is heard with no other, nor the echo of one, and no microphone has a fault.
  std::vector<FrameRange> alone(Index place, const Array& array) const;
};

/// Of the conversation, this needs only the background and each place's onsets.
Diarization diarize(const Array& array, const Conversation& conversation, const Progress& progress);

/// The stretches in which one row of flags is set.
std::vector<FrameRange> runs_of(const Diarization::Flags& flags, Index row = 0);

}  // namespace unmix
