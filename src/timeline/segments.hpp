#pragma once

#include "conversation/conversation.hpp"
#include "conversation/diarization.hpp"
#include "unmix/summary.hpp"

namespace unmix {

/// A stretch in which a source sounds from one place.
struct Turn {
  Presence who;
  Index first = 0;
  Index end = 0;
};

/// Cuts a recording wherever a turn or a fault begins or ends. Where all its `microphones` have a fault at once, none
/// is untrusted, since there is no other to turn to.
Timeline segments_of(const std::vector<Turn>& turns, const std::vector<Fault>& faults, int microphones, Index frames);

std::vector<Turn> turns_of(const Diarization& diarization, const Conversation& conversation, Index hop);

/// When a source sounds, from any of its places.
std::vector<Span> spans_of(const Timeline& timeline, int source, int rate);

/// The faults of these channels, or none if they would leave too little of the recording to learn from.
std::vector<Fault> faults_on(const std::vector<int>& channels, std::vector<Fault> faults, const Recording& recording);

}  // namespace unmix
