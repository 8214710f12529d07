#include <doctest/doctest.h>

#include "bins/permutation.hpp"
#include "core/random.hpp"
#include "room/swapped_bands.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/convolver.hpp"
#include "spectral/response.hpp"
#include "support/samples.hpp"
#include "support/signals.hpp"

using namespace unmix;

namespace {

// Passes every channel, but for the first and the last, which change places in one band.
FilterBank swapping(int channels, double lowest_hz, double highest_hz, int rate) {
  const Index size = rate;
  Alignment order;
  for (Index hz = 0; hz <= size / 2; ++hz) {
    for (int k = 0; k < channels; ++k) order.push_back(k);
    if (static_cast<double>(hz) >= lowest_hz && static_cast<double>(hz) < highest_hz)
      std::swap(order[hz * channels], order.back());
  }
  return taps_of(reordered(identity(channels, size / 2 + 1, channels), order), size, size / 2);
}

}  // namespace

TEST_CASE("a swapped band of voices in a room is given back, and none is taken") {
  constexpr int rate = 8192;
  Random random(3);
  for (int trial = 0; trial < 6; ++trial) {
    CAPTURE(trial);
    const int sources = 2 + trial / 4;
    const Mixture scene = test::room_mixture(sources + trial % 2, sources, 8, 0.3, trial, rate);
    const Audio truth = scene.truth();
    const double lowest_hz = random.uniform(170, 260);
    FilterBank swapped = swapping(sources, lowest_hz, lowest_hz + random.uniform(40, 120), rate);
    const double before = test::error_db(convolve(swapped, truth), truth);
    unswap_bands(scene.microphones, truth, swapped);
    CHECK(test::error_db(convolve(swapped, truth), truth) < before - 10);

    FilterBank right = swapping(sources, 0, 0, rate);
    unswap_bands(scene.microphones, truth, right);
    CHECK(test::error_db(convolve(right, truth), truth) < -25);
  }
}

TEST_CASE("delays place a low band that rises and falls with the wrong source") {
  constexpr Index bins = 513;
  constexpr Index frames = 100;
  const auto in_band = [](Index bin) { return bin >= 50 && bin < 65; };
  Random random(0);
  RealGrid power(2, bins, frames, 0);
  for (Index t = 0; t < frames; ++t) {
    const double lead = random.normal();
    const double band_lead = random.normal() - 0.2 * lead;
    for (Index bin = 0; bin < bins; ++bin) {
      power.set(0, bin, t, static_cast<float>(std::exp((in_band(bin) ? band_lead : lead) + 0.5 * random.normal())));
      power.set(1, bin, t, 1);
    }
  }
  BinMatrices steering(2, bins, 2, 0);
  Alignment swapped;
  for (Index bin = 0; bin < bins; ++bin) {
    for (int k = 0; k < 2; ++k) {
      const double phase = 0.003 * static_cast<double>(bin) * (2 * k - 1 + 0.7 * random.normal());
      steering.set(k, bin, 0, 1);
      steering.set(k, bin, 1, std::polar(1.0F, static_cast<float>(phase)));
      swapped.push_back(in_band(bin) ? 1 - k : k);
    }
  }
  const auto aligned = [&](Index low_bins) {
    return align_bands(reordered(power, swapped), reordered(steering, swapped), low_bins);
  };
  CHECK(aligned(100) == swapped);
  CHECK(aligned(1) != swapped);
}
