#include "live/burst_guard.hpp"

#include "core/numbers.hpp"

namespace unmix {
namespace {

constexpr double memory_seconds = 0.1;
constexpr double by_chance = 1.5;  // True sources seldom spread this much more than usual.

float mean_at(AudioView sources, Index t) {
  float sum = 0;
  for (int k = 0; k < sources.channels(); ++k) sum += sources[k][t];
  return sum / static_cast<float>(sources.channels());
}

}  // namespace

// N unrelated sources spread about their mean by 1 - 1/N of the power of their sum. Any more is error, and the ratio
// of the two is then the Wiener gain for the spread.
void BurstGuard::temper(MutableAudioView sources) {
  const double count = sources.channels();
  const double decay = std::exp(-sources.seconds() / memory_seconds);
  constexpr double not_denormal = 1e-100;
  sum_power_ = sum_power_ * decay + not_denormal;
  spread_power_ = spread_power_ * decay + not_denormal / 4;
  for (Index t = 0; t < sources.frames(); ++t) {
    const double mean = mean_at(sources, t);
    sum_power_ += square(mean) * count * (count - 1);
    for (int k = 0; k < sources.channels(); ++k) spread_power_ += square(sources[k][t] - mean);
  }
  const float before = kept_;
  kept_ = static_cast<float>(std::min(1.0, by_chance * sum_power_ / spread_power_));
  if (before == 1 && kept_ == 1) return;
  for (Index t = 0; t < sources.frames(); ++t) {
    const float mean = mean_at(sources, t);
    const float kept = std::lerp(before, kept_, static_cast<float>(t + 1) / static_cast<float>(sources.frames()));
    for (int k = 0; k < sources.channels(); ++k) sources[k][t] = mean + kept * (sources[k][t] - mean);
  }
}

}  // namespace unmix
