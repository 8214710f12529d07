// The image-source method: J. B. Allen and D. A. Berkley, J. Acoust. Soc. Am. 65 (1979).

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "directions/placement.hpp"
#include "unmix/error.hpp"
#include "unmix/mix.hpp"

namespace unmix {
namespace {

using std::numbers::pi;

constexpr double roughness_metres = 0.05;  // Perfect walls give a sweeping echo that no real room has.
constexpr int pulse_taps = 32;
constexpr int pulse_phases = 256;

using Pulse = Eigen::Array<float, pulse_taps, 1>;

struct Image {
  Position position;
  int reflections;
};

double distance(const Position& a, const Position& b) {
  return std::sqrt(square(a[0] - b[0]) + square(a[1] - b[1]) + square(a[2] - b[2]));
}

/// Windowed sincs: entry p is an impulse at tap `pulse_taps / 2 - 1 + p / pulse_phases`.
std::vector<Pulse> fractional_pulses() {
  std::vector<Pulse> pulses(pulse_phases);
  for (int phase = 0; phase < pulse_phases; ++phase) {
    for (int tap = 0; tap < pulse_taps; ++tap) {
      const double angle = pi * (tap + 1 - pulse_taps / 2.0 - static_cast<double>(phase) / pulse_phases);
      const double sinc = angle == 0 ? 1 : std::sin(angle) / angle;
      pulses[phase][tap] = static_cast<float>(sinc * square(std::cos(angle / pulse_taps)));
    }
  }
  return pulses;
}

/// How far sound travels during the response.
double reach(const Room& room) {
  return distance(room.size, {}) + directions::speed_of_sound * room.reverberation_seconds;
}

/// Calls `use(image)` on each image of a source within reach.
template <class Use>
void for_mirror_images(const Room& room, int source, const Use& use) {
  const Position& real = room.sources[source];
  if (room.reverberation_seconds == 0) return use({real, 0});
  const double farthest = reach(room);
  const auto rooms = [&](int axis) { return static_cast<int>(farthest / room.size[axis]) + 1; };
  const auto mirror = [&](int axis, int cell) {
    return cell * room.size[axis] + (cell % 2 == 0 ? real[axis] : room.size[axis] - real[axis]);
  };
  Random random(room.seed * room.sources.size() + source);
  for (int x = -rooms(0); x <= rooms(0); ++x) {
    for (int y = -rooms(1); y <= rooms(1); ++y) {
      for (int z = -rooms(2); z <= rooms(2); ++z) {
        Image image{{mirror(0, x), mirror(1, y), mirror(2, z)}, std::abs(x) + std::abs(y) + std::abs(z)};
        if (distance(image.position, real) > farthest) continue;
        if (image.reflections > 1) {
          for (double& metres : image.position) metres += random.uniform(-roughness_metres, roughness_metres);
        }
        use(image);
      }
    }
  }
}

/// The walls' reflection coefficient that gives the reverberation time, measured from -5 to -35 dB of the echoes.
/// It is searched for, because Sabine's and Eyring's formulas miss by up to half in a rectangular room.
double wall_reflection(const Room& room) {
  constexpr int steps = 256;
  const double step_metres = reach(room) / steps;
  std::vector<std::vector<double>> arriving(steps);  // By time and reflections.
  for_mirror_images(room, 0, [&](const Image& image) {
    const double metres = distance(image.position, room.microphones[0]);
    const auto step = static_cast<int>(metres / step_metres);
    if (image.reflections == 0 || step >= steps) return;
    if (image.reflections >= std::ssize(arriving[step])) arriving[step].resize(image.reflections + 1);
    arriving[step][image.reflections] += 1 / square(metres);
  });
  double low = 0;
  double high = 1;
  while (high - low > 1e-4) {
    const double trial = (low + high) / 2;
    std::vector<double> remaining(steps + 1);
    for (int step = steps - 1; step >= 0; --step) {
      const auto horner = [&](double sum, double energy) { return sum * square(trial) + energy; };
      remaining[step] =
          remaining[step + 1] + std::accumulate(arriving[step].rbegin(), arriving[step].rend(), 0.0, horner);
    }
    const auto decaying = std::ranges::count_if(remaining, [&](double energy) {
      const double level = decibels(energy / remaining[0]);
      return level <= -5 && level > -35;
    });
    const double seconds = 2 * static_cast<double>(decaying) * step_metres / directions::speed_of_sound;
    (seconds < room.reverberation_seconds ? low : high) = trial;
  }
  return low;
}

void check(const Room& room) {
  if (room.sources.empty() || room.microphones.empty()) throw Error("a room needs a source and a microphone");
  if (!std::ranges::all_of(room.size, [](double metres) { return metres >= 2 && metres <= 100; })) {
    throw Error("each side of a room must be between 2 and 100 m");
  }
  if (!(room.reverberation_seconds >= 0 && room.reverberation_seconds <= 2)) {
    throw Error("a room's reverberation time must be between 0 and 2 s");
  }
  for (const Position& source : room.sources) {
    for (const Position& microphone : room.microphones) {
      for (int axis = 0; axis < 3; ++axis) {
        const auto inside = [&](const Position& place) { return place[axis] > 0 && place[axis] < room.size[axis]; };
        if (!inside(source) || !inside(microphone)) throw Error("sources and microphones must be inside the room");
      }
      if (distance(source, microphone) < 0.01) throw Error("a source is within 1 cm of a microphone");
    }
  }
}

}  // namespace

Room random_room(int microphones, int sources, std::uint64_t seed) {
  Random random(seed);
  Room room{.seed = seed};
  const Position centre{random.uniform(2.4, 3.6), random.uniform(2.1, 2.9), 1.1};
  const auto around = [&](double turns, double radius, double height) {
    return Position{centre[0] + radius * std::cos(2 * pi * turns), centre[1] + radius * std::sin(2 * pi * turns),
                    height};
  };
  for (int index = 0; index < microphones; ++index) {
    room.microphones.push_back(around(static_cast<double>(index) / microphones, 0.1, centre[2]));
  }
  // A pair cannot tell front from back, so its sources keep to one side.
  const double arc = microphones > 2 ? 1 : 0.5;
  for (int index = 0; index < sources; ++index) {
    const double turns = arc * (index + random.uniform(0.3, 0.7)) / sources;
    const double radius = random.uniform(1, 1.5);
    room.sources.push_back(around(turns, radius, random.uniform(1.2, 1.6)));
  }
  return room;
}

std::vector<Audio> impulse_responses(const Room& room, int rate) {
  check(room);
  const std::vector<Pulse> pulses = fractional_pulses();
  const auto frames = static_cast<Index>(reach(room) / directions::speed_of_sound * rate) + pulse_taps;
  const double reflection = wall_reflection(room);
  std::vector<Audio> responses(room.sources.size());
  parallel_for(std::ssize(responses), [&](Index source) {
    Audio response(static_cast<int>(room.microphones.size()), frames, rate);
    // By the number of reflections. They alternate in sign; if all were positive they would pile up at 0 Hz.
    std::vector<double> strengths{1};
    for_mirror_images(room, static_cast<int>(source), [&](const Image& image) {
      while (std::ssize(strengths) <= image.reflections) strengths.push_back(-reflection * strengths.back());
      for (int microphone = 0; microphone < response.channels(); ++microphone) {
        const double metres = distance(image.position, room.microphones[microphone]);
        const Index arrival = std::lrint(metres * (rate * pulse_phases / directions::speed_of_sound));
        const Index first = arrival / pulse_phases + 1 - pulse_taps / 2;
        const Pulse& pulse = pulses[arrival % pulse_phases];
        const auto gain = static_cast<float>(strengths[image.reflections] / metres);
        const std::span<float> taps = response[microphone];
        if (first >= 0 && first + pulse_taps <= frames) {
          Pulse::Map(&taps[first]) += gain * pulse;  // Of a fixed length, and so unrolled.
          continue;
        }
        for (Index tap = std::max<Index>(0, -first); tap < std::min<Index>(pulse_taps, frames - first); ++tap) {
          taps[first + tap] += gain * pulse[tap];
        }
      }
    });
    responses[source] = std::move(response);
  });
  return responses;
}

}  // namespace unmix
