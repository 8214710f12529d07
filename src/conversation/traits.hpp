#pragma once

#include "conversation/clustering.hpp"

namespace unmix {

/// What tells a talker from a crowd in the background, a machine, music, or two others at once.
struct Traits {
  double bias = 1;
  double coherence = 0;   ///< Against that of the other clusters, as a logarithm.
  double pitch = 0;       ///< The root of the share of its frames that have one.
  double glide = 0;       ///< How often that glides, as a note's does not.
  double modulation = 0;  ///< How deep its syllables are against the others', as a logarithm.
  double level = 0;       ///< How far it is below the others, as a logarithm.
  double length = 0;      ///< The logarithm of its number of blocks, up to 6 s: in an hour, noise has many too.
  double nearest = 0;     ///< Its greatest likeness to a larger cluster.
};

/// One for each of `clusters`, of which the largest come first. `room` is from `learn_room`.
std::vector<Traits> traits_of(const Array& array, const BinMatrices& room, const std::vector<Cluster>& clusters);

}  // namespace unmix
