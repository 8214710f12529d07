#pragma once

#include "conversation/clustering.hpp"
#include "conversation/diarization.hpp"

/// From clusters to the places at which people sit, and from those to the people.
namespace unmix {

struct Places {
  std::vector<Cluster> voices;  ///< In the order in which they are first heard.
  std::vector<Cluster> noises;
  /// Whether something that is like none of the voices spoke too briefly to be learned.
  bool has_stray = false;
};

/// Joins the clusters that are more alike than `one_place`. A talker holds the floor at some time, and has a pitch;
/// overlap and echo do not last, and noise has none.
Places choose_places(const Array& array, std::vector<Cluster> clusters, double one_place);

struct Owners {
  std::vector<int> talkers;  ///< Whose each place is, counted from 0.
  bool forced = false;       ///< Whether places that seem to be different people's had to be joined.
  int count() const { return std::ranges::max(talkers) + 1; }
};

/// Two places are one person's if that voice is heard at both, at different times. With `talkers` above 0, the
/// likeliest are joined until there are that many.
Owners owners_of(const Array& array, const Places& places, const Diarization& diarization, int talkers);

}  // namespace unmix
