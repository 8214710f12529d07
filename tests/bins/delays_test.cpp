#include <doctest/doctest.h>

#include "bins/delays.hpp"
#include "core/as_vector.hpp"
#include "support/samples.hpp"
#include "support/signals.hpp"

using namespace unmix;

TEST_CASE("delays are heard in rooms, and not in mixes by gain, however short, noisy or crowded") {
  for (int seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    const double seconds = seed % 2 == 0 ? 2 : 8;
    Audio panned = mix(test::voices(2 + seed % 3, seconds, 8000), random_gains(2, 2 + seed % 3, seed));
    const Audio hiss = test::noise(2, panned.frames(), 8000, 0.002 * seed, seed);
    for (Index t = 0; t < panned.frames(); ++t) panned[1][t] += hiss[1][t];
    CHECK_FALSE(has_delays(panned));
    CHECK(has_delays(test::room_mixture(2, 2, seconds, 0.1 * seed, seed, 8000).microphones));
  }
}

TEST_CASE("a mix by gains has no delays even if it repeats itself") {
  for (int seed = 0; seed < 4; ++seed) {
    CAPTURE(seed);
    const Audio loop = mix(test::voices(4, 10, 8000), random_gains(4, 4, seed));
    const Index period = 8 * 256 * (21 + 2 * seed);  // So that each frame comes again in the other half.
    CHECK_FALSE(has_delays(test::audio_of(4, 12 * period, 8000, [&](int m, Index t) { return loop[m][t % period]; })));
  }
}

TEST_CASE("delays are heard in bleed that is 40 dB down, and not in crosstalk as faint") {
  for (int seed = 0; seed < 3; ++seed) {
    CAPTURE(seed);
    const Mixture room = test::room_mixture(2, 2, 10, 0.5, seed, 8000);
    const Audio voices = test::voices(2, 10, 8000);
    const Audio hiss = test::noise(2, voices.frames(), 8000, 1, seed);
    const auto tracks_with = [&](const auto& bleed_of) {
      Audio tracks = voices;
      for (int m = 0; m < 2; ++m) {
        const auto bleed = as_vector(bleed_of(1 - m).first(voices.frames()));
        as_vector(tracks[m]) +=
            as_vector(voices[m]).norm() * (0.01F * bleed.normalized() + 0.002F * as_vector(hiss[m]).normalized());
      }
      return tracks;
    };
    CHECK(has_delays(tracks_with([&](int k) { return room.images[k][0]; })));
    CHECK_FALSE(has_delays(tracks_with([&](int k) { return voices[k]; })));
  }
}
