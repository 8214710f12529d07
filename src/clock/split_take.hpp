#pragma once

#include <vector>

#include "clock/alignment.hpp"

namespace unmix {

/// Files that one recorder wrote one after another, in that order, or none. Files that were heard to run at the same
/// time are never among them.
std::vector<int> consecutive_parts(const AudioFiles& files, const Alignment& alignment);

}  // namespace unmix
