#pragma once

#include "conversation/clustering.hpp"
#include "conversation/diarization.hpp"

namespace unmix {

struct TalkerAssignment {
  std::vector<int> talkers;   ///< Whose each place is, counted from 0.
  bool forced = false;        ///< Whether places that seem to be different people's had to be joined.
  bool may_be_fewer = false;  ///< Whether two that were kept apart may be one person who changed seat.
  int count() const { return std::ranges::max(talkers) + 1; }
};

/// Two places are one person's if that voice is heard at both, at different times. With `talkers` above 0, the
/// likeliest are joined until there are that many.
TalkerAssignment assign_talkers(const Array& array, const std::vector<Cluster>& places, const Diarization& diarization,
                                int talkers);

}  // namespace unmix
