#pragma once

#include "pipeline/solution.hpp"

namespace unmix {

/// Where people move, learns each stay anew, and puts the filters that do clearly better into `solution`, which was
/// for the whole recording. Each talker keeps their output.
void follow_movements(const Recording& recording, const Options& options, Solution& solution);

}  // namespace unmix
