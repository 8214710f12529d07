#include "unmix/live.hpp"

#include <doctest/doctest.h>

#include "core/as_vector.hpp"
#include "live/burst_guard.hpp"
#include "support/conversations.hpp"
#include "support/samples.hpp"
#include "support/signals.hpp"
#include "unmix/error.hpp"
#include "unmix/recording.hpp"
#include "unmix/resample.hpp"

using namespace unmix;

namespace {

constexpr int rate = 8000;

template <class Sound>
auto between(Sound& audio, double from, double to) {
  const auto frame = [&](double seconds) { return static_cast<Index>(seconds * audio.rate()); };
  return audio.slice(frame(from), frame(to) - frame(from));
}

void fill(MutableAudioView audio, float value) {
  for (int channel = 0; channel < audio.channels(); ++channel) std::ranges::fill(audio[channel], value);
}

Mixture in_a_room(AudioView voices, int microphones = 2, std::uint64_t seed = 0) {
  Room room = random_room(microphones, voices.channels(), seed);
  room.reverberation_seconds = 0.2;
  return mix(voices, impulse_responses(room, voices.rate()));
}

/// The outputs, with the delay removed.
Audio run(AudioView in, LiveOptions options = {}) {
  options.deterministic = true;
  LiveSeparator live(in.channels(), in.rate(), options);
  const Audio padded = MemoryRecording(in).excerpt(0, in.frames() + live.delay_frames());
  Audio out(live.sources(), padded.frames(), in.rate());
  REQUIRE(live.process(padded, out));
  return Audio(out.slice(live.delay_frames(), in.frames()));
}

/// Which output has which of two talkers is settled once, on the first stretch that is asked about.
class Listener {
 public:
  Listener(Audio truth, Audio outputs) : truth_(std::move(truth)), outputs_(std::move(outputs)) {}
  Listener(const Mixture& mixture, Audio outputs) : Listener(mixture.truth(), std::move(outputs)) {}

  /// Signal to error, forgiving no gain, delay or colouring: about 0 dB for the microphone.
  double clarity_db(double from, double to) {
    const AudioView truth = between(truth_, from, to);
    const AudioView heard = between(outputs_, from, to);
    const auto clarity = [&](int first) {
      return -(test::error_db(heard.channel(first), truth.channel(0)) +
               test::error_db(heard.channel(1 - first), truth.channel(1))) /
             2;
    };
    if (first_ < 0) first_ = clarity(1) > clarity(0) ? 1 : 0;
    return clarity(first_);
  }

 private:
  Audio truth_;
  Audio outputs_;
  int first_ = -1;
};

}  // namespace

TEST_CASE("live: two talkers come out at the level and time at which the microphone heard them") {
  for (const auto& [microphones, hz] : {std::pair{2, rate}, {4, rate}, {2, 48000}}) {
    const Mixture mixture = in_a_room(test::voices(2, 7, hz), microphones);
    CAPTURE(mixture.microphones.channels());
    CAPTURE(mixture.microphones.rate());
    CHECK(Listener(mixture, run(mixture.microphones)).clarity_db(4, 7) > 7);
  }
}

TEST_CASE("live: the band above the learner's goes to whoever speaks") {
  constexpr int hz = 44100;
  // An octave up, the voices fill the whole band.
  const Audio voices = test::voices(2, 14, hz / 2);
  const Mixture mixture = in_a_room(test::audio_of(2, voices.frames(), hz, [&](int talker, Index t) {
    return voices[talker][t] * std::clamp((talker == 0 ? 20 : -20) * std::sin(4.0 * t / hz), 0.0, 1.0);
  }));
  const auto treble = [](AudioView audio) {
    const Audio rest = resample(resample(audio, 24000), hz);
    return test::audio_of(2, 7 * hz, hz, [&](int k, Index t) { return audio[k][t] - rest[k][t]; });
  };
  CHECK(Listener(treble(mixture.truth()), treble(run(mixture.microphones))).clarity_db(4, 7) > 12);
}

TEST_CASE("live: the delay is the latency, and the reference passes until there is a model") {
  for (const int hz : {4000, 16000, 44100, 384000}) {
    for (const double latency : {0.016, 0.032, 0.25}) {
      const Audio in = test::noise(3, hz / 3, hz);
      const LiveOptions options{.latency_seconds = latency, .reference = 2, .deterministic = true};
      CHECK(LiveSeparator(3, hz, options).delay_frames() == static_cast<Index>(latency * hz));
      if (latency < 0.1) CHECK(test::error_db(run(in, options).channel(0), in.channel(2)) < -100);
    }
  }
}

TEST_CASE("live: no output depends on input more than the latency ahead, nor on the sizes of the calls") {
  const Audio in = in_a_room(test::voices(2, 3, rate)).microphones;
  const Audio whole = run(in);
  Random random(1);
  for (int trial = 0; trial < 3; ++trial) {
    const Index change = 2 * rate + static_cast<Index>(random.below(rate / 2));
    Audio other = in;
    fill(other.slice(change, 100), 0.5F);
    LiveSeparator live(2, rate, {.deterministic = true});
    Audio out(2, in.frames(), rate);
    for (Index at = 0, count = 0; at < in.frames(); at += count) {
      count = std::min(static_cast<Index>(random.below(300)), in.frames() - at);
      live.process(other.slice(at, count), out.slice(at, count));
    }
    const Index delay = live.delay_frames();
    CHECK(live.status().models > 0);
    CHECK(test::error_db(out.slice(delay, change - delay), whole.slice(0, change - delay)) == -300);
    CHECK(test::error_db(out.slice(change + delay, 100), whole.slice(change, 100)) > -20);
  }
}

TEST_CASE("live: a model takes over a whole round after the last frame that it has heard") {
  const Audio in = in_a_room(test::voices(2, 3, rate)).microphones;
  LiveSeparator live(2, rate, {.deterministic = true});
  const auto round = static_cast<Index>(std::lround(live.round_seconds() * rate));
  Audio out(2, round, rate);
  Index at = 0;
  for (; live.status().microphones == 0; at += round) live.process(in.slice(at, round), out);
  live.process(in.slice(at, round), out);
  CHECK(test::error_db(out.channel(0), in.channel(0).slice(at - live.delay_frames(), round)) < -100);
  CHECK(live.status().models == 0);
  live.process(in.slice(at + round, round), out);
  CHECK(live.status().models == 1);
}

TEST_CASE("live: seven seconds after a talker moves, both are as clear as before and on the same outputs") {
  // The same words before and after, so that only the move can make a difference.
  const Audio words = test::voices(2, 10, rate);
  const Audio voices = test::audio_of(3, 2 * words.frames(), rate, [&](int k, Index t) {
    const bool speaks = k == 1 || (k == 0) == (t < words.frames());
    return speaks ? words[k % 2][t % words.frames()] : 0;
  });
  int microphones = 0;
  SUBCASE("a pair") { microphones = 2; }
  SUBCASE("an array") { microphones = 4; }
  Mixture mixture = in_a_room(voices, microphones);
  std::ranges::transform(mixture.images[0][0], mixture.images[2][0], mixture.images[0][0].begin(), std::plus());
  Listener listener(mixture, run(mixture.microphones));
  const double before = listener.clarity_db(7, 10);
  CHECK(before > 7);
  CHECK(listener.clarity_db(10, 11) < before - 3);
  CHECK(listener.clarity_db(17, 20) > before - 3);
}

TEST_CASE("live: a talker who pauses for ten seconds is separated at once, on the same output") {
  for (const int talker : {0, 1}) {
    Audio voices = test::voices(2, 18, rate);
    fill(between(voices, 6, 16).channel(talker), 0);
    const Mixture mixture = in_a_room(voices);
    Listener listener(mixture, run(mixture.microphones));
    CHECK(listener.clarity_db(4, 6) > 9);
    CHECK(listener.clarity_db(16, 18) > 8);
  }
}

TEST_CASE("live: a lone talker is whole on one output, and keeps it when another joins") {
  Audio voices = test::voices(2, 13, rate);
  fill(between(voices, 0, 6).channel(1), 0);
  const Mixture mixture = in_a_room(voices);
  const Audio out = run(mixture.microphones);
  const Audio truth = mixture.truth();
  CHECK(test::error_db(between(out, 2, 6), between(truth, 2, 6)) < -15);
  CHECK(test::error_db(between(out, 10, 13), between(truth, 10, 13)) < -9);
}

TEST_CASE("live: more people than microphones take turns, and each gets an output in the order of appearance") {
  for (const auto& [microphones, talkers, hz] : {std::tuple{2, 3, rate}, {4, 4, rate}}) {
    const Mixture mixture = test::conversation(test::rounds_of(talkers, 3), microphones, talkers, hz);
    const Audio out = run(mixture.microphones, {.sources = usual_live_sources});
    const Audio truth = mixture.truth();
    const double end = out.seconds();
    CAPTURE(microphones);
    for (int talker = 0; talker < talkers; ++talker) {
      const auto [output, error_db] =
          test::best_output(between(out, end * 2 / 3, end), between(truth, end * 2 / 3, end).channel(talker));
      CHECK(output == talker);
      CHECK(error_db < -9);
    }
    for (int free = talkers; free < out.channels(); ++free) CHECK(as_vector(out[free]).isZero(0));
  }
}

TEST_CASE("live: someone who is silent for a minute is still known, from their first word") {
  std::vector<test::SpokenTurn> turns = test::rounds_of(3, 1);
  for (int turn = 0; turn < 17; ++turn) turns.push_back({turn % 2, turn % 2, 11 + 3.5 * turn, 14.2 + 3.5 * turn});
  turns.push_back({2, 2, 71, 73});
  const Mixture mixture = test::conversation(turns, 2, 3, rate);
  const Audio out = run(mixture.microphones, {.sources = 4, .strength = 0});
  const Audio truth = mixture.truth();
  CHECK(test::error_db(between(out, 71, 73).channel(2), between(truth, 71, 73).channel(2)) < -10);
}

TEST_CASE("live: people who talk at once are counted") {
  for (const int talkers : {1, 2, 3}) {
    const Audio in = in_a_room(test::voices(talkers, 9, rate), 4).microphones;
    LiveSeparator live(4, rate, {.sources = usual_live_sources, .deterministic = true});
    Audio out(live.sources(), in.frames(), rate);
    live.process(in, out);
    CHECK(live.status().talkers == talkers);
    CHECK(live.status().behind_seconds == 0);
  }
}

TEST_CASE("live: a crowd all round a lone talker gets no output") {
  constexpr int crowd = 8;
  const Audio voices = test::voices(3, 9, rate);
  // Each place in the crowd has both other voices, from a moment of its own.
  const Audio sources = test::audio_of(1 + crowd, voices.frames(), rate, [&](int k, Index t) {
    const auto later = [&](int voice) { return voices[voice][(t + Index{k} * voice * 5003) % voices.frames()]; };
    return k == 0 ? voices[0][t] : 0.15F * (later(1) + later(2));
  });
  for (const double turn : {0.0, 0.3, 0.6}) {
    CAPTURE(turn);
    Room room{
        .reverberation_seconds = 0.4, .sources = {{3.6, 3.3, 1.3}}, .microphones = {{2.9, 2.4, 1}, {3.1, 2.4, 1}}};
    for (int k = 0; k < crowd; ++k)
      room.sources.push_back({3 + 2.7 * std::cos(k + turn), 2.5 + 2.2 * std::sin(k + turn), 1.5});
    const Audio in = mix(sources, impulse_responses(room, rate)).microphones;
    LiveSeparator live(2, rate, {.deterministic = true});
    Audio out(2, in.frames(), rate);
    live.process(in, out);
    CHECK(live.status().talkers == 1);
  }
}

TEST_CASE("live: the post-filter takes noise out, as far as its strength says") {
  const Mixture mixture = in_a_room(test::voices(1, 7, 16000));
  const Audio truth = mixture.truth();
  const Audio noise = test::noise(2, truth.frames(), 16000);
  const float level = as_vector(truth[0]).norm() / as_vector(noise[0]).norm() / 2;
  const Audio in = test::audio_of(2, truth.frames(), 16000,
                                  [&](int m, Index t) { return mixture.microphones[m][t] + level * noise[m][t]; });
  const Audio without = run(in, {.strength = 0});
  const Audio with = run(in);
  const auto error_db = [&](const Audio& out) {
    return test::error_db(between(out, 3, 7).channel(0), between(truth, 3, 7));
  };
  CHECK(error_db(with) < error_db(without) - 4);
  const Audio between_them =
      test::audio_of(2, in.frames(), 16000, [&](int k, Index t) { return 0.75 * without[k][t] + 0.25 * with[k][t]; });
  CHECK(test::error_db(run(in, {.strength = 0.25}), between_them) < -80);
}

TEST_CASE("live: silence, faults and a dead channel do no lasting harm") {
  const Mixture mixture = in_a_room(test::voices(2, 13, rate));
  Audio in = mixture.microphones;
  SUBCASE("exact zeros") { fill(between(in, 5, 10), 0); }
  SUBCASE("not a number") { fill(between(in, 5, 10), std::nanf("")); }
  SUBCASE("a channel stuck at a huge value") { fill(between(in, 5, 10).channel(1), 1e30F); }
  SUBCASE("a dead reference") { fill(between(in, 5, 10).channel(0), 0); }
  const Audio out = run(in);
  CHECK(test::error_db(out, out) == -300);  // Finite.
  Listener listener(mixture, out);
  const double before = listener.clarity_db(3.5, 4.9);
  CHECK(listener.clarity_db(10.3, 13) > std::max(8.0, before - 4));
}

TEST_CASE("live: an array carries on without a microphone that dies, and ignores offsets and gain") {
  const Mixture mixture = in_a_room(test::voices(2, 10, rate), 3);
  Audio in = test::audio_of(3, mixture.microphones.frames(), rate,
                            [&](int m, Index t) { return mixture.microphones[m][t] * (m == 1 ? 1000 : 1) + 0.1; });
  fill(between(in, 5, 10).channel(2), 0);
  Listener listener(mixture, run(in));
  CHECK(listener.clarity_db(3.5, 4.9) > 9);
  CHECK(listener.clarity_db(8, 9.9) > 6);
}

TEST_CASE("live: outputs that cancel each other are tempered, and true sources are left alone") {
  const Audio sources = test::noise(2, rate, rate);
  const Audio burst = test::noise(1, rate, rate, 5, 1);
  for (const float size : {0.0F, 1.0F}) {
    Audio out = test::audio_of(2, rate, rate,
                               [&](int k, Index t) { return sources[k][t] + (k == 0 ? size : -size) * burst[0][t]; });
    BurstGuard guard;
    for (Index at = 0; at < rate; at += 80) guard.temper(out.slice(at, 80));
    CHECK(test::error_db(between(out, 0.1, 1), between(sources, 0.1, 1)) < (size == 0 ? -299 : -2));
  }
}

TEST_CASE("live: what cannot work is refused") {
  CHECK_THROWS_AS(LiveSeparator(1, rate), Error);
  CHECK_THROWS_AS(LiveSeparator(65, rate), Error);
  CHECK_THROWS_AS(LiveSeparator(2, 0), Error);
  CHECK_THROWS_AS(LiveSeparator(2, rate, {.sources = 17}), Error);
  CHECK_THROWS_AS(LiveSeparator(2, rate, {.strength = 1.5}), Error);
  CHECK_THROWS_AS(LiveSeparator(2, rate, {.latency_seconds = std::nan("")}), Error);
  CHECK_THROWS_AS(LiveSeparator(2, 4000, {.latency_seconds = 0.008}), Error);
  CHECK_THROWS_AS(LiveSeparator(2, rate, {.reference = 2}), Error);
  Audio three(3, 10, rate);
  CHECK_FALSE(LiveSeparator(2, rate).process(three, three.channel(0, 2)));
}
