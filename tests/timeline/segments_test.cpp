#include "timeline/segments.hpp"

#include <doctest/doctest.h>

#include "core/random.hpp"

using namespace unmix;

TEST_CASE("any turns and faults make segments that cover the recording, and say what holds at each frame") {
  constexpr int frames = 60;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    std::vector<Turn> turns(random.below(6));
    std::vector<Fault> faults(random.below(5));
    for (Turn& turn : turns) {
      const Index first = random.below(frames + 10) - 5;
      turn = {{random.below(3), 0}, first, first + random.below(30)};
    }
    for (Fault& fault : faults) {
      const Index first = random.below(frames);
      fault = {random.below(2), first, first + random.below(20)};
    }
    const Timeline timeline = segments_of(turns, faults, 2, frames);
    REQUIRE(timeline.front().first == 0);
    CHECK(timeline.back().end == frames);
    for (std::size_t i = 1; i < timeline.size(); ++i) {
      CHECK(timeline[i].first == timeline[i - 1].end);
      CHECK((timeline[i].active != timeline[i - 1].active || timeline[i].untrusted != timeline[i - 1].untrusted));
    }
    for (Index t = 0; t < frames; ++t) {
      const Segment& segment = *std::ranges::upper_bound(timeline, t, {}, &Segment::end);
      const auto holds = [&](const auto& one) { return one.first <= t && t < one.end; };
      const auto is_faulty = [&](int channel) {
        return std::ranges::any_of(faults, [&](const Fault& one) { return one.channel == channel && holds(one); });
      };
      const bool speaks =
          std::ranges::any_of(turns, [&](const Turn& one) { return one.who.source == 1 && holds(one); });
      CHECK(std::ranges::count(segment.active, 1, &Presence::source) == (speaks ? 1 : 0));
      CHECK(std::ranges::count(segment.untrusted, 0) == (is_faulty(0) && !is_faulty(1) ? 1 : 0));
    }
  }
}
