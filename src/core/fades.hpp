#pragma once

#include "core/numbers.hpp"
#include "unmix/audio.hpp"

namespace unmix {

/// Fades the first and the last `length` frames, so that pieces join without a click.
inline void fade_ends(MutableAudioView audio, Index length) {
  length = std::min(length, audio.frames() / 2);
  for (int channel = 0; channel < audio.channels(); ++channel) {
    for (Index t = 0; t < length; ++t) {
      const float gain = smooth_step(static_cast<double>(t) / static_cast<double>(length));
      audio[channel][t] *= gain;
      audio[channel][audio.frames() - 1 - t] *= gain;
    }
  }
}

}  // namespace unmix
