#include "report/charts.hpp"

#include <doctest/doctest.h>

#include <numbers>

#include "core/random.hpp"
#include "report/clip.hpp"
#include "support/samples.hpp"
#include "support/signals.hpp"

using namespace unmix;

TEST_CASE("kurtosis and negentropy are those of the known distributions") {
  Random random(3);
  const auto draw = [](const auto& sample) {
    std::vector<float> samples(400000);
    for (float& value : samples) value = static_cast<float>(0.01 * sample());
    return report::distribution(samples);
  };
  const auto gaussian = draw([&] { return random.normal(); });
  CHECK(std::abs(gaussian.kurtosis) < 0.03);
  CHECK(std::abs(gaussian.negentropy) < 0.002);
  CHECK(gaussian.density[report::Distribution::bins / 2] == doctest::Approx(0.398).epsilon(0.01));
  const auto laplace = draw([&] { return std::log(random.uniform() / random.uniform()); });
  CHECK(std::abs(laplace.kurtosis - 3) < 0.15);
  CHECK(std::abs(laplace.negentropy - std::log(std::numbers::pi / std::numbers::e) / 2) < 0.003);
}

TEST_CASE("the delays between microphones are those of the room's geometry") {
  constexpr int rate = 16000;
  const Room room = random_room(3, 2, 4);
  const Mixture mixture = mix(test::voices(2, 10, rate), impulse_responses(room, rate));
  Audio tracks(5, mixture.microphones.frames(), rate);
  copy_frames(mixture.microphones, 0, tracks.channel(0, 3));
  copy_frames(mixture.truth(), 0, tracks.channel(3, 2));
  const report::Paths paths = report::paths(Stft::of_seconds(0.064, rate).analyse(tracks), 3, rate);
  for (int source = 0; source < 2; ++source) {
    const auto flight = [&](int microphone) {
      const auto offset = [&](int axis) { return room.sources[source][axis] - room.microphones[microphone][axis]; };
      return std::hypot(offset(0), offset(1), offset(2)) / 343;
    };
    CHECK(paths.gains(0, source) == doctest::Approx(1).epsilon(0.03));
    for (int microphone = 0; microphone < 3; ++microphone) {
      CHECK(std::abs(paths.delays_seconds(microphone, source) - (flight(microphone) - flight(0))) < 20e-6);
    }
  }
}

TEST_CASE("the clip is where most sources are heard") {
  const std::vector<SourceSummary> sources{{.active = {{0, 500}, {2000, 2020}}},
                                           {.active = {{900, 1500}, {2010, 2028}}}};
  const double start = report::liveliest_start(sources, 30, 3600);
  CHECK((start > 1995 && start < 2003));
  CHECK(report::liveliest_start(sources, 30, 30) == 0);
}

TEST_CASE("the scatter plot shows the two loudest sources, in their order") {
  const std::array levels{0.0, 0.3, 0.01, 0.5};
  const Audio sources = test::audio_of(4, 100, 8000, [&](int source, Index) { return levels[source]; });
  CHECK(report::loudest_pair(sources) == std::vector{1, 3});
  CHECK(report::loudest_pair(sources.channel(0)) == std::vector{0});
}
