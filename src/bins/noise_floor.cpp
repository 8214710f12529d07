#include "bins/noise_floor.hpp"

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace unmix {

Audio with_noise_floor(Audio audio, double power) {
  const double peak = std::sqrt(3 * power);
  parallel_for(audio.channels(), [&](Index channel) {
    Random random(channel);
    for (float& sample : audio[static_cast<int>(channel)]) sample += static_cast<float>(random.uniform(-peak, peak));
  });
  return audio;
}

}  // namespace unmix
