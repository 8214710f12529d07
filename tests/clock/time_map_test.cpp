#include "clock/time_map.hpp"

#include <doctest/doctest.h>

#include <numbers>

#include "support/signals.hpp"

using namespace unmix;

namespace {

constexpr int rate = 8000;

TimeMap random_map(Random& random) {
  TimeMap map;
  double to = random.uniform(-50, 50);
  for (int piece = 0; piece < 5; ++piece) {
    const double slope = 1 + random.uniform(-1e-3, 1e-3);
    map.append({1000.0 * piece, 1000.0 * (piece + 1), to, slope});
    to += 1000 * slope;
  }
  return map;
}

}  // namespace

TEST_CASE("a time map interpolates a tone to within 65 dB, whatever the blocks") {
  const auto tone = [](double frame) { return std::sin(0.5 * std::numbers::pi * frame + 1); };
  const Audio audio = test::audio_of(1, 50000, rate, [&](int, Index t) { return tone(static_cast<double>(t)); });
  for (const double slope : {1 - 200e-6, 1.0, 1 + 60e-6}) {
    TimeMap map;
    map.append({-100, 40000, 50.37, slope});
    Audio warped(1, 30000, rate);
    map.warp(MemoryRecording(audio), -7, warped);
    CHECK(test::error_db(warped, test::audio_of(1, 30000, rate,
                                                [&](int, Index t) { return tone(50.37 + slope * (t + 93)); })) < -65);
    Audio part(1, 333, rate);
    map.warp(MemoryRecording(audio), 12345 - 7, part);
    CHECK(test::error_db(part, warped.slice(12345, 333)) == -300);
    CHECK(map.inverse().at(map.at(777)) == doctest::Approx(777).epsilon(1e-12));
  }
}

TEST_CASE("any two maps in a row are one map, and an inverse leads back") {
  Random random(0);
  for (int trial = 0; trial < 50; ++trial) {
    const TimeMap first = random_map(random);
    const TimeMap second = random_map(random);
    const double frame = random.uniform(200, 4800);
    CHECK(first.then(second).at(frame) == doctest::Approx(second.at(first.at(frame))).epsilon(1e-9));
    CHECK(first.inverse().at(first.at(frame)) == doctest::Approx(frame).epsilon(1e-9));
  }
}

TEST_CASE("a shift copies exactly, and is silent where the recorder was off") {
  const Audio audio = test::noise(2, 500, rate);
  Audio warped(2, 800, rate);
  TimeMap::shift(100, 500).warp(MemoryRecording(audio), 0, warped);
  const auto shifted = [&](int channel, Index t) { return t >= 100 && t < 600 ? audio[channel][t - 100] : 0; };
  CHECK(test::error_db(warped, test::audio_of(2, 800, rate, shifted)) == -300);
}
