#pragma once

#include "diagnosis/blocks.hpp"

namespace unmix {

/// Whether the channel holds SMPTE linear timecode wherever it holds anything.
bool is_timecode(const Recording& recording, const Blocks& blocks, int channel);

}  // namespace unmix
