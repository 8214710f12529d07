#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/statistics.hpp"
#include "unmix/diagnosis.hpp"

namespace unmix {

/// One value, or one yes or no, for each block.
using Track = Eigen::ArrayXd;
using Marks = Eigen::ArrayX<bool>;

/// The course of each channel: blocks by channels. A block lasts 20 ms, or longer if there would be too many.
struct Blocks {
  Index frames = 0;  ///< Of one block.
  int rate = 0;
  Eigen::ArrayXXd mean;
  Eigen::ArrayXXd power;   ///< About the block's mean. Exactly 0 if it is constant.
  Eigen::ArrayXXd rumble;  ///< About half the power from 20 to 60 Hz, and little of any other.

  Index count() const { return power.rows(); }
  /// How many blocks last that long, to the nearest.
  Index count_in(double seconds) const;
  double seconds(Index blocks) const { return static_cast<double>(blocks * frames) / rate; }

  /// The block of greatest power in each half second that is not constant.
  std::vector<Index> peaks(int channel) const;
  /// A power that the channel often reaches, and that no brief accident changes.
  double loud(int channel) const;
  /// The blocks that none of the channel's faults touches.
  Marks trusted(int channel, const std::vector<Fault>& faults) const;
  /// A run as a fault, with a block to spare at each end.
  Fault fault(int channel, Range run, Fault::Kind kind) const;
};

/// `run`, and the marked blocks that adjoin it, up to `reach` away.
Range grown(Range run, const Marks& marks, Index reach);
/// At most `most` of the marked blocks, from all over.
std::vector<Index> some_of(const Marks& marks, Index most);
/// The value that `share` of the marked ones are below, or 0 if none is marked.
double quantile(const Track& track, const Marks& marks, double share);

}  // namespace unmix
