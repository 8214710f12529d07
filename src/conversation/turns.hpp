#pragma once

#include <Eigen/Core>

#include "conversation/framing.hpp"

namespace unmix {

/// A row for each place, and a column for each short frame.
using Flags = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic>;

struct Turns {
  Flags active;
  /// One row: speech that comes from none of the places. It is given to the likeliest, so as not to be lost.
  Flags unplaced;
  /// How much the other places are usually heard beside the strongest. It is near 0 if people take turns.
  double crosstalk = 0;
  /// The mean share of the speech that the places leave unexplained.
  double unknown = 0;
};

/// `shares` says how much of each frame belongs to each class: the `places`, then the noises, and last unknown sound.
Turns find_turns(const Eigen::ArrayXXf& shares, Index places, int microphones);

}  // namespace unmix
