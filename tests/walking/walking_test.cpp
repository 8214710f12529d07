#include <doctest/doctest.h>

#include <complex>

#include "core/as_vector.hpp"
#include "model/stages.hpp"
#include "support/conversations.hpp"
#include "support/samples.hpp"
#include "support/signals.hpp"
#include "unmix/error.hpp"
#include "unmix/resample.hpp"
#include "unmix/separate.hpp"
#include "walking/talker_count.hpp"

using namespace unmix;

namespace {

constexpr int rate = 16000;
constexpr double sound_speed = 343;

// A talker's angle to the line of the first two microphones, in radians, at a time in seconds.
using Route = std::function<double(double)>;

Route to_and_fro(double middle, double reach, double period_seconds) {
  return [=](double time) { return middle + reach * std::cos(2 * std::numbers::pi * time / period_seconds); };
}

Route at(double angle) {
  return [=](double /*time*/) { return angle; };
}

// It takes three seconds.
Route from_to(double from, double to, double start_seconds) {
  return [=](double time) { return from + (to - from) * smooth_step((time - start_seconds) / 3); };
}

Position place_at(double angle) { return {3 + 1.2 * std::cos(angle), 2 + 1.2 * std::sin(angle), 1.5}; }

const std::vector<Position> pair{{2.93, 2, 1.3}, {3.07, 2, 1.3}};
const std::vector<Position> triangle{{2.93, 2, 1.3}, {3.07, 2, 1.3}, {3, 2.1, 1.3}};

// Each tenth of a second of a voice is heard from where its talker then is, and fades into the next. `turn` is
// the recorder's, about its middle.
Mixture walk(const std::vector<Route>& routes, const std::vector<Position>& microphones, double seconds,
             const Route& turn = at(0)) {
  constexpr Index step = rate / 10;
  const auto size = static_cast<int>(microphones.size());
  const Audio voices = test::voices(static_cast<int>(routes.size()), seconds, rate);
  Mixture heard{test::noise(size, voices.frames(), rate, 1e-3), {}};
  for (int k = 0; k < voices.channels(); ++k) {
    Audio& image = heard.images.emplace_back(size, voices.frames(), rate);
    for (Index first = 0; first + 2 * step <= voices.frames(); first += step) {
      const double time = static_cast<double>(first + step) / rate;
      Room room{.reverberation_seconds = 0.15, .sources = {place_at(routes[k](time))}, .microphones = microphones};
      for (Position& place : room.microphones) {
        const auto turned = std::complex(place[0] - 3, place[1] - 2) * std::polar(1.0, turn(time));
        place = {3 + turned.real(), 2 + turned.imag(), place[2]};
      }
      const Audio piece = test::audio_of(1, std::min(4 * step, voices.frames() - first), rate, [&](int, Index t) {
        return voices[k][first + t] * std::max(0.0, 1 - static_cast<double>(std::abs(t - step)) / step);
      });
      const Audio echoed = mix(piece, impulse_responses(room, rate)).microphones;
      for (int m = 0; m < size; ++m) as_vector(image[m].subspan(first, echoed.frames())) += as_vector(echoed[m]);
    }
    for (int m = 0; m < size; ++m) as_vector(heard.microphones[m]) += as_vector(image[m]);
  }
  return heard;
}

const std::vector<Route> crossing{to_and_fro(1.57, 1, 13), to_and_fro(1.57, -1, 13)};

const Mixture& crossers() {
  static const Mixture heard = walk(crossing, pair, 12);
  return heard;
}

Array array_of(const Audio& audio) { return {std::make_shared<MemoryRecording>(audio), {}}; }

double worst_db(AudioView truth, AudioView outputs) {
  double worst = 300;
  for (int k = 0; k < truth.channels(); ++k)
    worst = std::min(worst, -test::best_output(outputs, truth.channel(k)).second);
  return worst;
}

bool was_followed(const Separation& result) { return !result.model.parts().walkers.empty(); }

}  // namespace

TEST_CASE("paths give the true delays, also where they cross") {
  const TalkerCount talker_count = count_talkers(measure_delays(array_of(crossers().microphones)), 0);
  REQUIRE(talker_count.paths.talkers.size() == 2);
  CHECK(talker_count.walkers == 2);
  const auto metres = [](Position a, Position b) { return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]); };
  for (const Route& route : crossing) {
    double least_error = 1e9;
    for (const Path& path : talker_count.paths.talkers) {
      double error = 0;
      for (const DelayMeasurement& point : path.points) {
        const Position place = place_at(route(static_cast<double>(point.frame) * measurement_seconds));
        const double microseconds = 1e6 * (metres(place, pair[1]) - metres(place, pair[0])) / sound_speed;
        error += std::abs(point.arrivals[1] - point.arrivals[0] - microseconds);
      }
      least_error = std::min(least_error, error / static_cast<double>(path.points.size()));
    }
    CHECK(least_error < 15);
  }
}

TEST_CASE("people whose paths cross keep their outputs, in a saved model too") {
  const Mixture& heard = crossers();
  const Separation result = separate(heard.microphones, {.residual = true});
  REQUIRE(result.model.sources() == 2);
  CHECK(worst_db(heard.truth(), result.sources) > 8);
  CHECK(result.summary.sources[0].level_db > result.summary.sources[1].level_db - 0.5);
  CHECK(test::error_db(mix(result.sources, {{1, 1, 1}}), heard.microphones.channel(0)) < -80);

  const std::string bytes = result.model.to_bytes();
  CHECK(test::error_db(apply(Model::from_bytes(bytes), heard.microphones, {.threads = 1}), result.sources) == -300);
  Model::Parts parts = result.model.parts();
  parts.walkers[0] = 2;
  CHECK_THROWS_AS(Model::from_bytes(Model(parts).to_bytes()), Error);
  CHECK_FALSE(separate(heard.microphones, {.sources = 2, .linear = true}).summary.settings.masked);

  const Audio silence(2, rate, rate);
  CHECK(as_vector(apply(result.model, silence)[0]).norm() < 0.1);
}

TEST_CASE("a stretch of a walk sounds the same however it is read") {
  const MemoryRecording recording(crossers().microphones);
  const Model model = learn(recording).model;
  REQUIRE_FALSE(model.parts().walkers.empty());
  const SharedRecording voices = separated(recording, model.parts());
  const Audio whole = voices->excerpt(0, recording.frames());
  CHECK(test::error_db(voices->excerpt(5 * rate + 77, rate), whole.slice(5 * rate + 77, rate)) < -40);
}

TEST_CASE("people who meet and turn back are known by their voices") {
  // By their delays alone they seem to pass each other.
  const auto aside = [](double time) { return std::abs(time - 6) / 6; };
  const Mixture heard =
      walk({[&](double t) { return 1.57 + aside(t); }, [&](double t) { return 1.57 - aside(t); }}, pair, 12);
  const Separation result = separate(heard.microphones);
  REQUIRE(result.model.sources() == 2);
  CHECK(worst_db(heard.truth(), result.sources) > 7);
}

TEST_CASE("people who walk at a metre a second are followed by a narrow pair, and by a wide one") {
  for (const double metres : {0.04, 0.3}) {
    CAPTURE(metres);
    const Mixture heard = walk({to_and_fro(2.3, 0.55, 4.1), to_and_fro(0.8, -0.6, 4.6)},
                               {{3 - metres / 2, 2, 1.3}, {3 + metres / 2, 2, 1.3}}, 8);
    const Separation result = separate(heard.microphones);
    REQUIRE(result.model.sources() == 2);
    CHECK(worst_db(heard.truth(), result.sources) > 8);
  }
}

TEST_CASE("people who walk side by side are two") {
  const Mixture heard = walk({to_and_fro(1.5, 0.8, 9), to_and_fro(1.67, 0.8, 9)}, triangle, 8);
  CHECK(count_talkers(measure_delays(array_of(heard.microphones)), 0).walkers == 2);
}

TEST_CASE("people who swap seats keep their outputs") {
  const Mixture heard = walk({from_to(0.7, 2.4, 8), from_to(2.4, 0.7, 8)}, triangle, 19);
  const Separation result = separate(heard.microphones);
  REQUIRE(result.model.sources() == 2);
  CHECK(worst_db(heard.truth(), result.sources) > 8);
}

TEST_CASE("people keep their outputs when the recorder is picked up and turned") {
  const Mixture heard = walk({at(0.7), at(2.4)}, triangle, 14, from_to(0, 2.5, 6));
  const Separation result = separate(heard.microphones);
  REQUIRE(result.model.sources() == 2);
  CHECK(worst_db(heard.truth(), result.sources) > 8);
}

TEST_CASE("people who take turns keep their outputs when all their places change at once") {
  std::vector<test::SpokenTurn> turns = test::rounds_of(2, 4);
  for (test::SpokenTurn& turn : std::span(turns).subspan(4)) turn.seat += 2;
  const Mixture heard = test::conversation(turns, 3, 4);
  const Separation result = separate(heard.microphones);
  REQUIRE(result.model.sources() == 2);
  CHECK(worst_db(heard.truth(), result.sources) > 10);
}

TEST_CASE("walkers are given on every microphone, at another rate") {
  const Mixture heard = walk({to_and_fro(2.3, 0.5, 9), to_and_fro(0.7, -0.5, 7)}, triangle, 8);
  const Separation result = separate(resample(heard.microphones, 44100), {.reference = {Reference::Kind::all}});
  REQUIRE(result.sources.channels() == 6);
  CHECK(was_followed(result));
  CHECK(result.summary.assessment.verdict == Verdict::separated);
  const Audio outputs = resample(result.sources, rate);
  for (int m = 0; m < 3; ++m) CHECK(worst_db(heard.truth(m), outputs) > 8);
}

TEST_CASE("someone who walks alone is one source, and keeps their sound") {
  const Mixture heard = walk({crossing[0]}, triangle, 8);
  const Separation result = separate(heard.microphones);
  REQUIRE(result.model.sources() == 1);
  CHECK(worst_db(heard.truth(), result.sources) > 20);
}

TEST_CASE("nobody walks among people who sit and talk at once, or take turns") {
  for (int seed = 0; seed < 3; ++seed) {
    CAPTURE(seed);
    const Mixture party = test::room_mixture(2 + seed, 2, 8, 0.35, seed, rate);
    CHECK_FALSE(count_talkers(measure_delays(array_of(party.microphones)), 0).anyone_moves());
    const Mixture table = test::conversation(test::rounds_of(4, 1), 2 + seed, 4, rate, seed);
    CHECK_FALSE(count_talkers(measure_delays(array_of(table.microphones)), 0).anyone_moves());
  }
}
