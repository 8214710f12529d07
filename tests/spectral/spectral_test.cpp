#include <doctest/doctest.h>

#include <numbers>

#include "core/random.hpp"
#include "spectral/convolver.hpp"
#include "spectral/stft.hpp"
#include "support/targets.hpp"

using namespace unmix;

namespace {

Audio white_noise(int channels, Index frames, Random& random) {
  Audio audio(channels, frames, 16000);
  for (int channel = 0; channel < channels; ++channel) {
    for (float& sample : audio[channel]) sample = static_cast<float>(random.normal());
  }
  return audio;
}

}  // namespace

TEST_CASE("the STFT reconstructs any length at any rate and overlap") {
  test::on_every_target([] {
    Random random(1);
    for (const int rate : {8000, 22050, 44100, 192000}) {
      for (const int overlap : {2, 4}) {
        const Stft stft = Stft::of_seconds(random.uniform(0.016, 0.1), rate, overlap);
        const Audio audio = white_noise(2, 1 + random.below(random.below(2) == 0 ? 100 : 20000), random);
        Audio again(2, audio.frames(), rate);
        stft.synthesise(stft.analyse(audio), again);
        float worst = 0;
        for (Index t = 0; t < audio.frames(); ++t) worst = std::max(worst, std::abs(again[1][t] - audio[1][t]));
        CHECK(worst < 1e-5);
      }
    }
  });
}

TEST_CASE("a frame of the STFT is the DFT of the samples under a Hann window of unit energy") {
  Random random(2);
  const Audio audio = white_noise(1, 1000, random);
  test::on_every_target([&] {
    const Spectra spectra = Stft(128, 4).analyse(audio);
    for (const int bin : {0, 7, 33, 64}) {
      std::complex<double> expected = 0;
      for (int i = 0; i < 128; ++i) {
        const double angle = 2 * std::numbers::pi * i / 128;
        expected += audio[0][64 + i] * (1 - std::cos(angle)) / 2 / std::sqrt(48) * std::polar(1.0, -angle * bin);
      }
      CHECK(std::abs(std::complex<double>(spectra.get(0, bin, 5)) - expected) < 1e-5);
    }
  });
}

TEST_CASE("block convolution equals the direct sum") {
  test::on_every_target([] {
    Random random(3);
    for (const Index taps : {1, 64, 65, 700}) {
      FilterBank filters(3, 2, taps, random.below(static_cast<int>(taps)));
      for (float& tap : filters.coefficients) tap = static_cast<float>(random.normal() / std::sqrt(taps));
      const Audio in = white_noise(2, 5000, random);
      const Audio whole = convolve(filters, in);
      Audio in_small_blocks(3, 5000, 16000);
      convolve(PartitionedFilters(filters, 64), in, 0, in_small_blocks);
      for (Index t = 0; t < in.frames(); t += 49) {
        double expected = 0;
        for (Index k = 0; k < taps; ++k) {
          const Index at = t + filters.lead - k;
          if (at < 0 || at >= in.frames()) continue;
          expected += filters.filter(2, 0)[k] * in[0][at] + filters.filter(2, 1)[k] * in[1][at];
        }
        CHECK(std::abs(whole[2][t] - expected) < 1e-5);
        CHECK(std::abs(in_small_blocks[2][t] - expected) < 1e-5);
      }
    }
  });
}
