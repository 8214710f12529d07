#pragma once

#include <algorithm>
#include <vector>

#include "unmix/buffer.hpp"

namespace unmix {

/// Consecutive samples, STFT frames or blocks.
struct Range {
  Index first = 0;
  Index count = 0;

  static Range between(Index from, Index to) { return {from, to - from}; }

  Index end() const { return first + count; }
  /// What both hold. Its count is negative if they lie apart.
  Range within(Range other) const { return between(std::max(first, other.first), std::min(end(), other.end())); }
  Range widened(Index reach) const { return {first - reach, count + 2 * reach}; }
  /// That part of an Eigen vector.
  auto of(auto&& values) const { return values.segment(first, count); }
};

/// The ranges in which an Eigen vector of flags is set. Those at most `gap` apart are one.
std::vector<Range> runs_of(const auto& flags, Index gap = 0) {
  std::vector<Range> runs;
  for (Index i = 0; i < flags.size(); ++i) {
    if (!flags(i)) continue;
    if (runs.empty() || i > runs.back().end() + gap) runs.push_back({i, 0});
    runs.back().count = i + 1 - runs.back().first;
  }
  return runs;
}

}  // namespace unmix
