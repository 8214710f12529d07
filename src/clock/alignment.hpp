#pragma once

#include <vector>

#include "clock/time_map.hpp"
#include "unmix/job.hpp"

namespace unmix {

/// The files of one recording on a common clock: that of the first file, from the start of the earliest.
struct Alignment {
  static constexpr int no_group = -1;

  std::vector<TimeMap> maps;  ///< From common frames to each file's own, at the common rate.
  std::vector<Clock> clocks;
  Index frames = 0;
  bool moved = false;  ///< Whether any file is not simply side by side with the others.
  /// For each file, the first of those that it is tied to by shared sound, or itself. None if it was not judged.
  std::vector<int> groups{};
};

/// Finds start offsets, drift and dropped samples by the sound that the files share.
Alignment align(const AudioFiles& files, const Progress& progress);

/// Every file starting at once, on one clock.
Alignment side_by_side(const AudioFiles& files);

}  // namespace unmix
