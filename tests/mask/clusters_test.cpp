#include "mask/clusters.hpp"

#include <doctest/doctest.h>

#include <array>

#include "bins/whitening.hpp"
#include "mask/mask.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"
#include "support/conversations.hpp"
#include "support/samples.hpp"
#include "support/signals.hpp"

using namespace unmix;

TEST_CASE("three voices from three directions are masked out of two channels, and add up to the first") {
  constexpr int rate = 8000;
  constexpr std::array delays{-2, 0, 2};
  const Audio voices = test::voices(3, 8, rate);
  const Audio heard = test::audio_of(2, voices.frames(), rate, [&](int m, Index t) {
    double sum = 0;
    for (int k = 0; k < 3; ++k) sum += voices[k][std::clamp<Index>(t + Index{m} * delays[k], 0, voices.frames() - 1)];
    return sum;
  });
  const Stft stft = Stft::of_seconds(0.064, rate);
  const Spectra spectra = stft.analyse(heard);
  const BinWhitening white = principal_components(covariance(spectra, spectra), 2);
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Mask mask{3,
                    white.whiten,
                    SpatialSources{cluster_directions(product(white.whiten, spectra), white.colour, 3, random)},
                    {0, 1, 2},
                    chosen_rows(white.colour, {0, 0, 0})};
    Audio outputs(3, heard.frames(), rate);
    stft.synthesise(apply_mask(mask, spectra), outputs);
    // In the microphone, each voice has an error of about 3 dB.
    for (int k = 0; k < 3; ++k) CHECK(test::best_output(outputs, voices.channel(k)).second < -6);
    CHECK(test::error_db(mix(outputs, {{1, 1, 1}}), heard.channel(0)) < -40);
  }
}
