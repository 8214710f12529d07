#include "report/most_removed.hpp"

#include <algorithm>

#include "core/as_vector.hpp"
#include "core/numbers.hpp"
#include "diagnosis/blocks.hpp"

namespace unmix::report {

std::vector<Removal> most_removed(const Recording& before, const Recording& after, double gain, int count) {
  constexpr Index steps = 6;  // In a stretch.
  constexpr double inaudible = 1e-10;
  const auto step = static_cast<Index>(Removal::seconds * after.rate()) / steps;
  Track powers = Track::Zero(std::max(steps, after.frames() / step));
  for (Index i = 0; i < after.frames() / step; ++i) {
    Audio removed = before.excerpt(i * step, step);
    const Audio kept = after.excerpt(i * step, step);
    auto samples = as_vector(removed[0]).array();
    samples = static_cast<float>(gain) * samples - as_vector(kept[0]).array();
    powers[i] = (samples - samples.mean()).square().mean();
  }
  Track means(powers.size() - steps + 1);
  for (Index i = 0; i < means.size(); ++i) means[i] = powers.segment(i, steps).mean();

  std::vector<Removal> found;
  for (Index best = 0; std::ssize(found) < count && means.maxCoeff(&best) > inaudible;) {
    found.push_back({static_cast<double>(best * step) / after.rate(), decibels(means[best])});
    Range{best, 1}.widened(steps - 1).within({0, means.size()}).of(means) = 0;
  }
  return found;
}

}  // namespace unmix::report
