#include <doctest/doctest.h>

#include <numbers>

#include "job/aligned_input.hpp"
#include "job/own_timeline.hpp"
#include "support/samples.hpp"
#include "support/scratch.hpp"
#include "support/signals.hpp"

using namespace unmix;

namespace {

constexpr int rate = 8000;

/// Three people who take turns at a table, each near a microphone, so the delay between microphones keeps changing.
const Mixture& conversation() {
  static const Mixture mixture = [] {
    constexpr Index turn = 4 * rate;
    const Audio voices = test::voices(3, 20, rate);
    const Audio turns = test::audio_of(3, 15 * turn, rate, [&](int talker, Index t) {
      return t / turn % 3 == talker ? voices[talker][t / (3 * turn) * turn + t % turn] : 0;
    });
    const Room room{.sources = {{2, 2, 1.2}, {3.6, 2.1, 1.2}, {2.9, 3.4, 1.2}},
                    .microphones = {{2.15, 2.05, 1.1}, {3.45, 2.15, 1.1}, {2.9, 3.25, 1.1}}};
    return mix(turns, impulse_responses(room, rate));
  }();
  return mixture;
}

/// One channel as a recorder with a clock of its own holds it. 250 ppm is two frames in each second.
Audio recorded(AudioView channel, double late_seconds, int drift_ppm) {
  const auto late = static_cast<Index>(late_seconds * rate);
  const Audio fast = resample({channel.data() + late, 1, channel.frames() - late, 0, 1'000'000}, 1'000'000 + drift_ppm);
  return Audio(AudioView(fast[0].data(), 1, fast.frames(), 0, rate));
}

Audio without(AudioView audio, double at_seconds, Index frames) {
  return test::audio_of(1, audio.frames() - frames, rate,
                        [&](int, Index t) { return audio[0][t < at_seconds * rate ? t : t + frames]; });
}

AlignedInput aligned(const std::vector<Audio>& tracks) {
  const test::Scratch scratch;
  Input input;
  for (const Audio& track : tracks) {
    input.files.push_back(scratch / std::to_string(input.files.size()));
    write_audio(input.files.back(), track);
  }
  return {input, {}};
}

AudioView microphone(int index) { return conversation().microphones.channel(index); }

}  // namespace

TEST_CASE("offsets and drift are found, and the tracks then keep step to a small part of a sample") {
  const AlignedInput input =
      aligned({recorded(microphone(0), 5, 0), recorded(microphone(1), 0, 500), recorded(microphone(2), 21.3, -37)});
  const auto& clocks = input.summary().clocks;
  CHECK(std::abs(clocks[0].start_seconds - 5) < 0.002);
  CHECK(std::abs(clocks[1].start_seconds) < 0.002);
  CHECK(std::abs(clocks[2].start_seconds - 21.3) < 0.002);
  for (const auto& [file, ppm] : {std::pair{1, 500}, {2, -37}}) {
    CHECK(std::abs(clocks[file].drift_ppm - ppm) < 0.2);
    CHECK(clocks[file].drops.empty());
    const auto slip = [&, file = file, ppm = ppm](double frame) {
      return input.map_of(file).at(frame) - frame * (1 + ppm * 1e-6);
    };
    for (double seconds : {30, 40, 58}) CHECK(std::abs(slip(seconds * rate) - slip(23 * rate)) < 0.05);
  }
}

TEST_CASE("a clock whose rate wanders is followed") {
  constexpr Index frames = 300 * rate;
  const auto wander = [](double frame) { return 3 * std::sin(2 * std::numbers::pi * frame / frames); };
  const Audio fine = resample(microphone(1), 8 * rate);
  const Audio second = test::audio_of(1, frames, rate, [&](int, Index t) {
    const double place = 8 * (t * (1 - 20e-6) - wander(t));
    const auto at = [&](double index) -> double { return fine[0][static_cast<Index>(index) % fine.frames()]; };
    return std::lerp(at(place), at(place + 1), place - std::floor(place));
  });
  const AlignedInput input = aligned(
      {test::audio_of(1, frames, rate, [](int, Index t) { return microphone(0)[0][t % (60 * rate)]; }), second});
  const auto slip = [&](double frame) { return input.map_of(1).at(frame) - frame / (1 - 20e-6) - wander(frame); };
  for (int seconds = 10; seconds < 295; seconds += 13) CHECK(std::abs(slip(seconds * rate) - slip(140 * rate)) < 0.3);
}

TEST_CASE("dropped samples are found in whichever recorder lost them") {
  const AlignedInput input =
      aligned({without(microphone(0), 17, 256), without(recorded(microphone(1), 1, 80), 37, 2 * rate),
               without(recorded(microphone(2), 0, 0), 41, 16)});
  const std::array<std::pair<double, Index>, 3> truth{{{17, 256}, {37, 2 * rate}, {41, 16}}};
  for (int file = 0; file < 3; ++file) {
    const std::vector<Drop>& drops = input.summary().clocks[file].drops;
    REQUIRE(drops.size() == 1);
    CHECK(std::abs(drops[0].at_seconds - truth[file].first) < 0.6);
    CHECK(std::abs(drops[0].seconds * rate - truth[file].second) < 2);
  }
}

TEST_CASE("synchronous files stay untouched, also when the talkers move") {
  const Audio before = test::room_mixture(2, 2, 12, 0.2, 1, rate).microphones;
  const Audio after = test::room_mixture(2, 2, 12, 0.2, 2, rate).microphones;
  const Audio moved = test::audio_of(
      2, 24 * rate, rate, [&](int c, Index t) { return (t < 12 * rate ? before : after)[c][t % (12 * rate)]; });
  const Audio rotated = mix(test::voices(2, 6, rate), {{1, 1}, {1, -1}});
  for (const AudioView audio : {conversation().microphones.channel(0, 2), moved.view(), rotated.view()}) {
    const AlignedInput input = aligned({Audio(audio.channel(0)), Audio(audio.channel(1))});
    CHECK(input.summary().clocks[1].shares_sound);
    CHECK(input.summary().notes.empty());
    CHECK(test::error_db(input.excerpt(0, input.frames()), audio) == -300);
  }
}

TEST_CASE("a talker who shifts a little between turns is no drifting clock") {
  const Audio voice = test::voices(1, 20, rate);
  Room room{.microphones = {{2.15, 2.05, 1.1}, {3.45, 2.15, 1.1}}};
  for (int turn = 0; turn < 6; ++turn) room.sources.push_back({2.0 + 0.002 * turn, 2.3 - 0.004 * turn, 1.2});
  const Audio turns = test::audio_of(6, 60 * rate, rate, [&](int turn, Index t) {
    return t / (10 * rate) == turn && t % (10 * rate) < 8 * rate ? voice[0][t % voice.frames()] : 0;
  });
  const Audio heard = mix(turns, impulse_responses(room, rate)).microphones;
  CHECK(aligned({Audio(heard.channel(0)), Audio(heard.channel(1))}).summary().notes.empty());
}

TEST_CASE("a file that shares no sound is told from those that do") {
  const AlignedInput input =
      aligned({Audio(test::voices(4, 20, rate).channel(3)), Audio(microphone(0)), recorded(microphone(1), 3, 0)});
  const auto& clocks = input.summary().clocks;
  CHECK_FALSE(clocks[0].shares_sound);
  CHECK((clocks[1].shares_sound && clocks[2].shares_sound));
  CHECK(std::abs(clocks[2].start_seconds - 3) < 0.002);
}

TEST_CASE("what is taken out on the common clock is taken out of the file on its own") {
  const auto on_own_clock = [](AudioView channel) { return without(recorded(channel, 2, 300), 30, 100); };
  const Audio voice = on_own_clock(conversation().images[1].channel(1));
  const Audio track = on_own_clock(microphone(1));
  const AlignedInput input = aligned({recorded(microphone(0), 6, 0), track});
  const MemoryRecording voice_alone(voice);
  const Audio cleaned = PlacedFile(voice_alone, input.map_of(1), input.frames()).excerpt(0, input.frames());

  OwnTimeline timeline(input, 1, track.frames(), false);
  std::vector<float> own;
  const auto keep = [&](const Audio& block) { own.insert(own.end(), block[0].begin(), block[0].end()); };
  Random random(0);
  for (Index first = 0, count = 0; first < input.frames(); first += count) {
    count = std::min<Index>(1 + random.below(random.below(2) == 0 ? 50 : 20000), input.frames() - first);
    keep(timeline.process(cleaned.slice(first, count)));
  }
  keep(timeline.flush());
  CHECK(test::error_db(track, voice) > -20);
  CHECK(test::error_db({own.data(), 1, std::ssize(own), 0, rate}, voice) < -45);
}
