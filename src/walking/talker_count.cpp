#include "walking/talker_count.hpp"

namespace unmix {
namespace {

// What a further path must add to the evidence. One that gathers only echoes adds less.
constexpr float gain_of_a_talker = 0.45F;
constexpr float gain_to_suspect = 0.25F;
constexpr float gain_of_a_walker = 0.2F;
constexpr float gain_of_nobody = 0.1F;

// Shares of a path's measurements. One that hurries from seat to seat seems to stride a little, so one talker must
// plainly walk. Another is then heard less often.
constexpr float striding_of_a_walker = 0.3F;
constexpr float striding_beside_a_walker = 0.14F;

constexpr Index second = 32;  // In short frames.

// Whether someone is heard to go on in one direction through a frame. A sway is too slow, a change of seat is not
// heard on the way, and what an echo or a chord makes of the delays has no direction.
bool strides(const Path& path, Index frame, float span, int microphones) {
  constexpr Index reach = second * 5 / 8;
  constexpr std::size_t heard = 4;
  constexpr float least_speed = 0.07F;  // Spans in a second.
  const auto before = path.within(frame - reach, frame + 1);
  const auto after = path.within(frame, frame + reach + 1);
  if (before.size() <= heard || after.size() <= heard) return false;
  const auto speed_in = [&](std::span<const DelayMeasurement> points) -> Arrivals {
    const float seconds = static_cast<float>(points.back().frame - points.front().frame) * measurement_seconds;
    return (points.back().arrivals - points.front().arrivals) / (span * seconds);
  };
  const Arrivals speed = (speed_in(before) + speed_in(after)) / 2;
  const Arrivals change = speed_in(after) - speed_in(before);
  return mean_square(speed, microphones) > std::max(square(least_speed), mean_square(change, microphones));
}

// Whether a path is wider than a head sways.
bool roams(const Path& path, float span, int microphones) {
  constexpr float least_spread = 0.15F;  // Spans
  const auto count = static_cast<float>(path.points.size());
  Arrivals mean = Arrivals::Zero();
  for (const DelayMeasurement& point : path.points) mean += point.arrivals / count;
  float spread = 0;
  for (const DelayMeasurement& point : path.points)
    spread += mean_square((point.arrivals - mean) / span, microphones) / count;
  return spread > square(least_spread);
}

// The share of a path's measurements, if they are enough to tell.
float striding(const Path& path, float span, int microphones) {
  if (std::ssize(path.points) < 2 * second) return 0;
  const auto count = std::ranges::count_if(
      path.points, [&](const DelayMeasurement& point) { return strides(path, point.frame, span, microphones); });
  return static_cast<float>(count) / static_cast<float>(path.points.size());
}

// Whether someone is heard to go far, in one stride after another. One that hurries from seat to seat is not.
bool goes_far(const Path& path, float span, int microphones) {
  constexpr Index longest_pause = second / 2;
  constexpr float far = 0.5F;  // Spans
  const DelayMeasurement* start = nullptr;
  Index last = 0;
  for (const DelayMeasurement& point : path.points) {
    if (start == nullptr || point.frame > last + longest_pause) start = &point;
    last = point.frame;
    if (!strides(path, point.frame, span, microphones)) start = nullptr;
    if (start != nullptr && mean_square(point.arrivals - start->arrivals, microphones) > square(far * span))
      return true;
  }
  return false;
}

// Whether two or more are heard in most of the seconds in which anyone is.
bool talk_at_once(const Paths& paths, Index frames) {
  Index anyone = 0;
  Index several = 0;
  for (Index t = 0; t < frames; t += second) {
    const auto heard =
        std::ranges::count_if(paths.talkers, [&](const Path& path) { return path.within(t, t + second).size() >= 3; });
    anyone += heard > 0 ? 1 : 0;
    several += heard > 1 ? 1 : 0;
  }
  return 2 * several > anyone;
}

// Paths that keep near each other add less evidence, since one of them can take many of the other's measurements.
bool all_walk_at_once(const Paths& paths, const DelayMeasurements& measurements) {
  const auto walks = [&](const Path& path) {
    return striding(path, paths.span, measurements.microphones) > striding_of_a_walker;
  };
  return std::ranges::all_of(paths.talkers, walks) && talk_at_once(paths, measurements.all.back().frame);
}

}  // namespace

TalkerCount count_talkers(const DelayMeasurements& measurements, int wanted) {
  if (wanted > most_walkers || measurements.all.empty()) return {};
  TalkerCount talker_count{follow(measurements, std::max(1, wanted))};
  float gain = gain_of_a_talker;
  for (int more = std::max(1, wanted) + 1; more <= most_walkers; ++more) {
    Paths paths = follow(measurements, more);
    gain = paths.evidence - talker_count.paths.evidence;
    if (wanted > 0 || gain < (all_walk_at_once(paths, measurements) ? gain_of_a_walker : gain_of_a_talker)) break;
    talker_count.paths = std::move(paths);
  }
  talker_count.may_be_more = gain > (wanted > 0 ? gain_of_a_talker : gain_to_suspect);
  talker_count.is_plain = talker_count.paths.talkers.size() == 1
                              ? gain < gain_of_nobody
                              : talk_at_once(talker_count.paths, measurements.all.back().frame);
  float most_striding = 0;
  for (const Path& path : talker_count.paths.talkers) {
    if (20 * path.points.size() < measurements.all.size()) return {};
    if (!roams(path, talker_count.paths.span, measurements.microphones)) continue;
    const float share = striding(path, talker_count.paths.span, measurements.microphones);
    if (goes_far(path, talker_count.paths.span, measurements.microphones)) ++talker_count.movers;
    most_striding = std::max(most_striding, share);
    ++(share > (talker_count.is_plain ? striding_beside_a_walker : striding_of_a_walker) ? talker_count.walkers
                                                                                         : talker_count.jumping_paths);
  }
  if (most_striding <= striding_of_a_walker) talker_count.walkers = 0;
  return talker_count;
}

}  // namespace unmix
