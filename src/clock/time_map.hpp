#pragma once

#include <vector>

#include "unmix/recording.hpp"

namespace unmix {

/// A rising map from frames on one clock to frames on another, in straight pieces with slopes within 0.5% of 1.
/// Between pieces it may have gaps on either clock, where samples were dropped.
class TimeMap {
 public:
  struct Piece {
    double begin;
    double end;
    double to_begin;
    double slope;

    double at(double frame) const { return to_begin + slope * (frame - begin); }
  };

  /// How far `warp` looks beyond the frames that it is asked for.
  static constexpr Index reach = 64;

  TimeMap() = default;
  /// Maps [offset, offset + frames) to [0, frames).
  static TimeMap shift(Index offset, Index frames);

  /// Adds a piece after the others, less any part of it that would step back on either clock.
  void append(Piece piece);
  const std::vector<Piece>& pieces() const { return pieces_; }

  /// A frame in a gap goes to the end of the piece before it; one before all pieces, to their start.
  double at(double frame) const;
  TimeMap inverse() const;
  /// This map and then `next`. Where this one has no piece at either end, it is carried on straight.
  TimeMap then(const TimeMap& next) const;

  /// Fills `block` with what `from` holds at the places of the frames from `first` on, and gaps with silence.
  /// A map by whole frames copies exactly.
  void warp(const Recording& from, Index first, MutableAudioView block) const;

 private:
  std::vector<Piece> pieces_;
};

}  // namespace unmix
