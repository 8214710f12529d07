#pragma once

#include "conversation/clustering.hpp"

/// From clusters to the places at which people sit.
namespace unmix {

/// The clusters that last a second somewhere, with their voiceprints, joined where there is no doubt.
std::vector<Cluster> candidates_among(const Array& array, std::vector<Cluster> clusters);

struct Places {
  std::vector<Cluster> voices;  ///< In the order in which they are first heard.
  std::vector<Cluster> noises;
  bool has_stray = false;  ///< Whether something that is left out may be a talker.
};

/// Joins the candidates that are more alike than `one_place`, and judges what each then is.
Places choose_places(const Array& array, const BinMatrices& room, std::vector<Cluster> candidates, double one_place);

/// Parts each voice that holds two people, and marks any that may. `room` is from `learn_room`. Returns whether any
/// was parted.
bool split_shared_places(const Array& array, const BinMatrices& room, Places& places);

}  // namespace unmix
