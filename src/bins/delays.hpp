#pragma once

#include "unmix/audio.hpp"

namespace unmix {

/// Whether sound reaches the channels with delays or echoes, which no real matrix can explain.
bool has_delays(AudioView audio);

}  // namespace unmix
