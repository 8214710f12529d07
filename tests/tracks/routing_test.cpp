#include <doctest/doctest.h>

#include <Eigen/Geometry>

#include "tracks/table.hpp"
#include "unmix/separate.hpp"

using namespace unmix;

namespace {

Summary summary_of(const Audio& audio) { return learn(MemoryRecording(audio)).summary; }

}  // namespace

TEST_CASE("a mix by an orthogonal matrix is no set of tracks, though its channels are uncorrelated") {
  Random random(1);
  Audio sources = test::in_turns(3, 8, random);
  for (int k = 0; k < 3; ++k) as_vector(sources[k]).normalize();
  // The second and third channels hold nearly equal parts of two sources.
  const Eigen::Matrix3d matrix =
      (Eigen::AngleAxisd(0.1, Eigen::Vector3d::UnitZ()) * Eigen::AngleAxisd(0.7, Eigen::Vector3d::UnitX())).matrix();
  const Audio mixed = test::audio_of(3, sources.frames(), test::table_rate, [&](int m, Index t) {
    return 10 * matrix.row(m).dot(Eigen::Vector3d(sources[0][t], sources[1][t], sources[2][t]));
  });
  CHECK(summary_of(mixed).mixing == Mixing::instantaneous);
}

TEST_CASE("a ring of directional microphones is no set of tracks, whatever their gains") {
  constexpr int size = 4;
  Random random(2);
  const Audio sources = test::in_turns(2, 6, random);
  const auto angle_of = [](int m) { return 2 * std::numbers::pi * m / size; };
  const auto place = [&](int m, double radius) -> Position {
    return {3 + radius * std::cos(angle_of(m)), 2.1 + radius * std::sin(angle_of(m)), 1.2};
  };
  Room room{.reverberation_seconds = 0.15, .sources = {place(0, 1.8), place(2, 1.8)}};
  for (int m = 0; m < size; ++m) room.microphones.push_back(place(m, 0.3));
  const std::vector<Audio> images = mix(sources, impulse_responses(room, test::table_rate)).images;
  for (const double side_gain : {1.0, 0.45, 0.1}) {
    CAPTURE(side_gain);
    const Audio ring = test::audio_of(size, sources.frames(), test::table_rate, [&](int m, Index t) {
      const double facing = 0.35 * std::cos(angle_of(m));
      return (m % 2 == 0 ? 1 : side_gain) * ((0.65 + facing) * images[0][m][t] + (0.65 - facing) * images[1][m][t]);
    });
    CHECK(summary_of(ring).mixing == Mixing::room);
  }
}

TEST_CASE("a microphone that is merely late has no source of its own") {
  Random random(4);
  const Room room{.sources = {{2.2, 3.4, 1.3}, {3.7, 3.3, 1.3}}, .microphones = {{2.9, 2, 1.2}, {3.1, 2, 1.2}}};
  const Audio pair = mix(test::in_turns(2, 8, random), impulse_responses(room, test::table_rate)).microphones;
  const Index lag = test::table_rate / 5;
  const Audio late = test::audio_of(2, pair.frames() - lag, test::table_rate,
                                    [&](int m, Index t) { return pair[m][t + (1 - m) * lag]; });
  CHECK(summary_of(late).mixing != Mixing::close);
}

TEST_CASE("a wide array is no set of tracks, though people sit near its ends") {
  Random random(3);
  const Audio sources = test::in_turns(2, 6, random);
  const Room room{.reverberation_seconds = 0.15,
                  .sources = {{2, 2.4, 1.2}, {4, 2.4, 1.2}},
                  .microphones = {{2.4, 2, 1.2}, {3, 2, 1.2}, {3.6, 2, 1.2}}};
  CHECK(summary_of(mix(sources, impulse_responses(room, test::table_rate)).microphones).mixing == Mixing::room);
}
