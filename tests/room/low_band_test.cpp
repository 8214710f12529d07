#include "room/low_band.hpp"

#include <doctest/doctest.h>

#include <complex>
#include <numbers>
#include <numeric>

#include "support/signals.hpp"

using namespace unmix;

namespace {

// `frequency` is in cycles a sample.
std::complex<double> response_at(const FilterBank& filters, double frequency) {
  std::complex<double> sum = 0;
  for (Index k = 0; k < filters.taps; ++k) {
    sum += double{filters.coefficients[k]} *
           std::polar(1.0, -2 * std::numbers::pi * frequency * static_cast<double>(k - filters.lead));
  }
  return sum;
}

FilterBank short_filter(Index taps, Random& random) {
  FilterBank filter(1, 1, taps, taps / 2);
  for (Index k = -8; k < 8; ++k) filter.coefficients[filter.lead + k] = static_cast<float>(random.normal());
  return filter;
}

}  // namespace

TEST_CASE("a filter's low band can be taken out, and replaced without touching the rest") {
  Random random(0);
  for (const int factor : {2, 3, 4, 12}) {
    CAPTURE(factor);
    const FilterBank whole = short_filter(Index{512} * factor, random);
    const FilterBank other = short_filter(640, random);
    const FilterBank joined = with_low_band(whole, other, factor);
    for (int trial = 0; trial < 10; ++trial) {
      const double low = random.uniform(0, 0.4);
      const double high = random.uniform(0.55 / factor, 0.5);
      CHECK(std::abs(response_at(low_band(whole, factor), low) - response_at(whole, low / factor)) < 0.2);
      CHECK(std::abs(response_at(joined, low / factor) - response_at(other, low)) < 0.2);
      CHECK(std::abs(response_at(joined, high) - response_at(whole, high)) < 0.2);
    }
  }
}

TEST_CASE("the low band of white noise has the same power") {
  const Audio noise = test::noise(1, 96000, 48000);
  const auto power_of = [](const Audio& audio) {
    return std::inner_product(audio[0].begin(), audio[0].end(), audio[0].begin(), 0.0) /
           static_cast<double>(audio.frames());
  };
  CHECK(power_of(low_band(noise, 6)) / power_of(noise) == doctest::Approx(1).epsilon(0.03));
}
