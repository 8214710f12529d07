#pragma once

#include <bitset>

#include "clock/cross_phase.hpp"

namespace unmix {

/// How a channel and the next relate, whatever is said. It is the same in two files from one set of microphones or
/// one mixing desk. One source's panning or delay, which unrelated tracks may have in common, is not part of it.
class PairSignature {
 public:
  static constexpr int angles = 360;

  PairSignature(const Recording& file, int channel);

  bool resembles(const PairSignature& other) const;

 private:
  Phases ripple_;             // Of the phase between them with frequency, which a room makes.
  std::bitset<angles> pans_;  // The directions at which a mix by gains has its sources, over half a turn.
};

}  // namespace unmix
