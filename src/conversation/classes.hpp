#pragma once

#include "conversation/array.hpp"
#include "conversation/conversation.hpp"

namespace unmix {

/// The classes of the angular mixture that tells who speaks: the places, the noises, the steady noise, and last any
/// other sound, such as echo and talkers who have no place.
struct Classes {
  Classes(const Conversation& conversation, MicrophoneSet untrusted);
  int count() const { return precisions.rows() / whiten.rows(); }

  BinMatrices whiten;
  BinMatrices precisions;  ///< Stacked.
};

/// How much an onset counts in a tile of bins. High ones count for less, since a vowel has few.
inline float weight_of_tile(Index tile) { return 1.5F * std::sqrt(8 / static_cast<float>(tile + 2)); }

}  // namespace unmix
