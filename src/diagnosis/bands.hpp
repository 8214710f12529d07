#pragma once

#include "diagnosis/channels.hpp"

namespace unmix {

/// Sets `band_hz` of each useful channel that is cut off below the others, as a telephone line or a headset is.
void find_narrow_bands(const Recording& recording, Channels& channels);

}  // namespace unmix
