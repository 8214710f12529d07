#include "diagnosis/timecode.hpp"

#include <algorithm>
#include <cmath>

#include "core/as_vector.hpp"

namespace unmix {
namespace {

/// The seconds between each two crossings of the mean.
std::vector<double> crossing_intervals(AudioView audio) {
  Eigen::ArrayXd samples = as_vector(audio[0]).cast<double>();
  samples -= samples.mean();
  std::vector<double> intervals;
  double last = -1;
  for (Index t = 1; t < samples.size(); ++t) {
    if ((samples[t] > 0) == (samples[t - 1] > 0)) continue;
    const double time = (static_cast<double>(t) - samples[t] / (samples[t] - samples[t - 1])) / audio.rate();
    if (last >= 0) intervals.push_back(time - last);
    last = time;
  }
  return intervals;
}

/// Timecode has 80 bits for each of 24 to 30 pictures a second. It turns over after every bit, and in the middle of
/// a 1.
bool is_biphase_mark_code(const std::vector<double>& intervals) {
  const auto count = static_cast<double>(intervals.size());
  return std::ranges::any_of(std::array{24, 25, 30}, [&](int pictures) {
    const auto share_lasting = [&](double bits) {
      const auto fits = [&](double seconds) { return std::abs(seconds * 80 * pictures - bits) < 0.17; };
      return static_cast<double>(std::ranges::count_if(intervals, fits)) / count;
    };
    const double zeros = share_lasting(1);
    const double ones = share_lasting(0.5);
    return count > 50 && zeros > 0.1 && ones > 0.1 && zeros + ones > 0.95;
  });
}

}  // namespace

bool is_timecode(const Recording& recording, const Blocks& blocks, int channel) {
  constexpr Index looks = 16;
  Index others = 0;
  const std::vector<Index> places = some_of(blocks.power.col(channel) > 0.01 * blocks.loud(channel), looks);
  for (const Index block : places) {
    const Audio audio = recording.excerpt(block * blocks.frames, recording.rate() / 20 + 1);
    // Where it starts or stops, it may be garbled.
    if (!is_biphase_mark_code(crossing_intervals(audio.channel(channel))) && ++others > 1) return false;
  }
  return std::ssize(places) > looks / 2;
}

}  // namespace unmix
