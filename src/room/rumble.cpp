#include "room/rumble.hpp"

#include "spectral/stft.hpp"

namespace unmix {

RealGrid rumble_share(AudioView audio, double highest_hz) {
  const Stft stft = Stft::of_seconds(0.128, audio.rate(), 2);
  const Spectra spectra = stft.analyse(audio.channel(0));
  const double hz_per_bin = audio.rate() / static_cast<double>(stft.size());
  RealGrid share(1, spectra.bins(), 1, 0);

  for (Index bin = 0; static_cast<double>(bin) * hz_per_bin < highest_hz; ++bin) {
    std::vector<float> powers(spectra.columns());
    double mean = 1e-30;
    for (Index frame = 0; frame < spectra.columns(); ++frame) {
      powers[frame] = std::norm(spectra.get(0, bin, frame));
      mean += powers[frame] / static_cast<double>(powers.size());
    }
    // Steady noise has its lowest quarter below 0.29 of its mean; a voice, far below a tenth of that.
    const auto quartile = powers.begin() + std::ssize(powers) / 4;
    std::ranges::nth_element(powers, quartile);
    const double steady = *quartile / 0.29 / mean;
    const bool inaudible = static_cast<double>(bin) * hz_per_bin < lowest_voice_hz;
    share.set(0, bin, 0, inaudible ? 1 : smooth_step((steady - 0.15) / 0.35));
  }
  return share;
}

}  // namespace unmix
