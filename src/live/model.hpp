#pragma once

#include <optional>

#include "conversation/conversation.hpp"
#include "spectral/filter_bank.hpp"

namespace unmix {

/// What a round of live learning found: filters for people who talk at once, or the places of people who take turns.
struct LiveModel {
  int reference = 0;           ///< The channel whose sound the outputs have.
  std::vector<float> offsets;  ///< Each channel's mean.
  /// At the stream's rate, for the outputs up to the last that anyone has. Without taps in a conversation.
  FilterBank filters{};
  /// At the learner's rate. A place's talker is its output, and it has no long covariance.
  std::optional<Conversation> conversation{};
  /// With few microphones: for each two places, at `pair_of`, the filters that give the earlier while both sound.
  std::vector<FilterBank> pair_filters{};
};

constexpr Index pair_of(Index earlier, Index later) { return later * (later - 1) / 2 + earlier; }

}  // namespace unmix
