#pragma once

#include <optional>

#include "conversation/owners.hpp"
#include "conversation/places.hpp"

namespace unmix {

/// Who sits where in a recording, and when they speak.
struct Heard {
  Places places;
  Diarization diarization;
  Owners owners;
};

/// Fills in the background and the places' onsets of `conversation`. Returns nothing if the recording is better taken
/// for something else: one voice, voices that all sound at once, or, if `may_be_tracks`, a microphone for each.
std::optional<Heard> hear_conversation(const Array& array, Conversation& conversation, bool may_be_tracks,
                                       const Options& options);

}  // namespace unmix
