#pragma once

#include "bins/floors.hpp"
#include "unmix/audio.hpp"

namespace unmix {

/// Audio of unit power, with seeded white noise of `power` added. Filters learned without it would have enormous gain
/// in empty bands, and would ring at the first click.
Audio with_noise_floor(Audio audio, double power = floors::noise);

}  // namespace unmix
