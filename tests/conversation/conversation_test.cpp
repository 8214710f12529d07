#include <doctest/doctest.h>

#include <set>

#include "support/accidents.hpp"
#include "support/conversations.hpp"
#include "support/samples.hpp"
#include "support/signals.hpp"
#include "unmix/separate.hpp"

using namespace unmix;
using test::best_output;
using test::conversation;
using test::error_db;
using test::rounds_of;
using test::SpokenTurn;

namespace {

constexpr int rate = 16000;

// Each talker has an output of their own, with their sound and their turns. Returns those outputs.
std::vector<int> check_talkers(const Separation& result, const Mixture& party, const std::vector<SpokenTurn>& turns,
                               double most_error_db = -15) {
  REQUIRE(result.model.sources() == std::ssize(party.images));
  std::vector<int> outputs;
  for (int talker = 0; talker < std::ssize(party.images); ++talker) {
    CAPTURE(talker);
    const auto [output, error] = best_output(result.sources, party.images[talker].channel(0));
    CHECK(error < most_error_db);
    CHECK(test::diarization_error(turns, talker, result.summary.sources[output].active) < 0.15);
    outputs.push_back(output);
  }
  CHECK(std::set(outputs.begin(), outputs.end()).size() == outputs.size());
  return outputs;
}

}  // namespace

TEST_CASE("in any room, people who take turns are counted, followed and taken apart") {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const int talkers = 2 + random.below(4);
    const std::vector<SpokenTurn> turns = rounds_of(talkers, 3);
    const Mixture party = conversation(turns, std::array{2, 3, 2, 4, 2, 9}[seed], talkers,
                                       std::array{16000, 8000, 44100, 48000, 22050, 11025}[seed], seed);
    const Separation result = separate(party.microphones);
    check_talkers(result, party, turns);
    CHECK(result.summary.assessment.verdict == Verdict::separated);
  }
}

TEST_CASE("two people who sit still and overlap much are cancelled by filters, and still get their turns") {
  const std::vector<SpokenTurn> turns = rounds_of(2, 4);
  const Mixture party = conversation(turns, 2, 2);
  const Separation result = separate(party.microphones);
  CHECK(result.summary.is_conversation);
  check_talkers(result, party, turns, -30);
}

TEST_CASE("twelve people are told apart with four microphones") {
  const std::vector<SpokenTurn> turns = rounds_of(12, 2);
  const Mixture party = conversation(turns, 4, 12);
  check_talkers(separate(party.microphones), party, turns);
}

TEST_CASE("two people who are mirrored about a stereo pair get an output each") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const double along = random.uniform(3.1, 3.4);
    const double across = random.uniform(0.4, 0.6);
    const Room room{.reverberation_seconds = 0.2,
                    .sources = {{along, 2.2 + across, 1.2}, {along, 2.2 - across, 1.2}, {1.8, 2.5, 1.2}},
                    .microphones = {{2.7, 2.2, 0.9}, {2.85, 2.2, 0.9}},
                    .seed = seed};
    const std::vector<SpokenTurn> turns = rounds_of(2 + static_cast<int>(seed % 2), 4);
    const Mixture party = conversation(turns, room, rate, seed);
    const Audio sources = separate(party.microphones).sources;
    REQUIRE(sources.channels() == std::ssize(party.images));
    for (const Audio& image : party.images) CHECK(best_output(sources, image.channel(0)).second < -12);
  }
}

TEST_CASE("an output is silent while its talker is, and with the residual they add up to the microphone") {
  const std::vector<SpokenTurn> turns = rounds_of(3, 3);
  const Mixture party = conversation(turns, 2, 3);
  const Separation result = separate(party.microphones, {.residual = true});
  REQUIRE(result.sources.channels() == 4);
  const int first = best_output(result.sources, party.images[0].channel(0)).first;
  CHECK(std::ranges::count(result.sources[first].subspan(Index{6} * rate, Index{3} * rate), 0) == 3 * rate);
  CHECK(error_db(mix(result.sources, {{1, 1, 1, 1}}), party.microphones.channel(0)) < -100);
  CHECK(error_db(mix(result.sources, {{1, 1, 1, 0}}), party.microphones.channel(0)) < -22);
  const auto& sources = result.summary.sources;
  CHECK(std::ranges::is_sorted(sources, std::greater(), &SourceSummary::level_db));
}

TEST_CASE("someone who speaks once in ten minutes of a lecture is found") {
  const std::vector<SpokenTurn> turns{{0, 0, 0.5, 411}, {1, 1, 411.5, 416}, {0, 0, 416.5, 600}};
  const Mixture party = conversation(turns, 2, 2, 8000);
  check_talkers(separate(party.microphones), party, turns);
}

TEST_CASE("someone who changes seat, and goes back, keeps their output") {
  std::vector<SpokenTurn> turns = rounds_of(3, 9);
  for (const int round : {3, 4, 5}) turns[Index{3} * round].seat = 3;
  const Mixture party = conversation(turns, 2, 4);
  const Separation result = separate(party.microphones);
  const int mover = check_talkers(result, party, turns)[0];
  const auto place_in = [&](int round) {
    const auto frame = static_cast<Index>((turns[Index{3} * round].start_seconds + 2) * rate);
    return std::ranges::upper_bound(result.summary.timeline, frame, {}, &Segment::end)->active;
  };
  CHECK(place_in(0) == std::vector<Presence>{{mover, 0}});
  CHECK(place_in(4) == std::vector<Presence>{{mover, 1}});
  CHECK(place_in(8) == std::vector<Presence>{{mover, 0}});
}

TEST_CASE("a machine that runs between two turns is no talker") {
  std::vector<SpokenTurn> turns = rounds_of(2, 4);
  for (SpokenTurn& turn : std::span(turns).subspan(4))
    turn = {turn.talker, turn.seat, turn.start_seconds + 7, turn.end_seconds + 7};
  Mixture party = conversation(turns, 2, 3);
  const std::vector<Audio> responses = impulse_responses(random_room(2, 3), rate);
  const Audio machine = mix(test::noise(1, Index{5} * rate, rate, 0.08), std::span(responses).last(1)).microphones;
  for (int m = 0; m < 2; ++m) {
    const std::span<float> during = party.microphones[m].subspan(Index{15} * rate);
    std::ranges::transform(machine[m], during, during.begin(), std::plus());
  }
  const Separation result = separate(party.microphones);
  check_talkers(result, party, turns);
  CHECK(result.summary.unexplained > 0.05);
}

TEST_CASE("a machine that runs only while people talk, and music behind them, get no output") {
  const std::vector<SpokenTurn> turns = rounds_of(2, 4);
  const std::vector<Audio> responses = impulse_responses(random_room(3, 3), rate);
  const Audio guitar = mix(test::voices(4, 20, rate).channel(3), {{0.1}});
  for (const Audio& sound : {test::noise(1, Index{6} * rate, rate, 0.05), guitar}) {
    Mixture party = conversation(turns, 3, 3);
    const Audio heard = mix(sound, std::span(responses).last(1)).microphones;
    for (int m = 0; m < 3; ++m) {
      const std::span<float> during = party.microphones[m].subspan(Index{4} * rate);
      std::ranges::transform(heard[m], during, during.begin(), std::plus());
    }
    check_talkers(separate(party.microphones), party, turns, -8);
  }
}

TEST_CASE("a knock on the table stays out of the voices") {
  const std::vector<SpokenTurn> turns = rounds_of(2, 4);
  Mixture party = conversation(turns, 2, 2);
  for (int m = 0; m < 2; ++m) {
    test::spoil(party.microphones, m, 9, 9.2, [noise = test::low_noise(300, rate)](double x, double t) mutable {
      return x + 12 * std::exp(-t / 0.04) * noise();
    });
  }
  const Separation result = separate(party.microphones);
  CHECK(result.summary.diagnosis.faults.size() == 2);
  check_talkers(result, party, turns);
}

TEST_CASE("one talker, and talkers who all speak at once, are no conversation") {
  CHECK(separate(conversation({{0, 0, 0.5, 30}}, 3, 1).microphones).model.sources() == 1);
  CHECK_FALSE(
      separate(test::room_mixture(2, 2, 15, 0.25, 0, 8000).microphones, {.strength = 0}).summary.settings.masked);
}

TEST_CASE("two people in one file are never called separated, and --linear keeps fixed filters") {
  const Mixture party = conversation(rounds_of(3, 3), 2, 3, 8000);
  const Separation fewer = separate(party.microphones, {.sources = 2});
  CHECK(fewer.model.sources() == 2);
  CHECK(fewer.summary.assessment.verdict != Verdict::separated);
  CHECK(separate(party.microphones, {.sources = 3}).summary.assessment.verdict == Verdict::separated);
  CHECK_FALSE(separate(party.microphones, {.linear = true}).summary.settings.masked);
}

TEST_CASE("a conversation can be had at any microphone, at all of them, and without its echo") {
  const Mixture party = conversation(rounds_of(4, 3), 3, 4, 8000);
  const Audio third =
      separate(party.microphones, {.reference = {Reference::Kind::microphone, 2}, .channels = {0, 1}}).sources;
  const Audio all = separate(party.microphones, {.reference = {Reference::Kind::all}}).sources;
  REQUIRE(all.channels() == 12);
  for (const Audio& image : party.images) {
    CHECK(best_output(third, image.channel(2)).second < -8);
    const int first = best_output(all, image.channel(0)).first;
    CHECK(error_db(all.channel(first, 3), image) < -15);
  }
  const Separation dry = separate(party.microphones, {.dereverb = true});
  REQUIRE(dry.sources.channels() == 4);
  const double change = best_output(dry.sources, party.images[0].channel(0)).second;
  CHECK((change < -8 && change > best_output(all, party.images[0].channel(0)).second));
}

TEST_CASE("a saved model repeats a conversation, and knows its talkers in the next") {
  const std::vector<SpokenTurn> turns = rounds_of(3, 3);
  const Mixture party = conversation(turns, 2, 3);
  const Separation result = separate(party.microphones, {.threads = 1});
  const std::vector<int> outputs = check_talkers(result, party, turns);
  const Model model = Model::from_bytes(result.model.to_bytes());
  CHECK(learn(MemoryRecording(party.microphones)).model.to_bytes() == model.to_bytes());
  CHECK(error_db(apply(model, party.microphones), result.sources) == -300);
  CHECK(find_timeline(model, MemoryRecording(party.microphones)) == result.summary.timeline);

  const Mixture next = conversation({{2, 2, 0.5, 3}, {0, 0, 2.5, 7}, {1, 1, 7.2, 9}, {2, 2, 8.5, 11}}, 2, 3);
  const Audio again = apply(model, next.microphones);
  for (int talker = 0; talker < 3; ++talker)
    CHECK(error_db(again.channel(outputs[talker]), next.images[talker].channel(0)) < -12);
}

TEST_CASE("a conversation goes on through a dropout of the microphone whose sound it has") {
  const std::vector<SpokenTurn> turns = rounds_of(4, 3);
  Mixture party = conversation(turns, 3, 4);
  test::mute(party.microphones, 0, 15, 18);
  const Separation result = separate(party.microphones);
  const int output = check_talkers(result, party, turns)[0];
  CHECK(std::ranges::upper_bound(result.summary.timeline, 16 * rate, {}, &Segment::end)->untrusted == std::vector{0});
  CHECK(error_db(result.sources.channel(output).slice(Index{15} * rate, rate),
                 party.images[0].channel(0).slice(Index{15} * rate, rate)) < -8);
}
