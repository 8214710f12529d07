#include "directions/stretches.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "core/numbers.hpp"
#include "core/statistics.hpp"

namespace unmix::directions {
namespace {

constexpr float finest_seconds = 8e-6F;  // 3 mm of path.

using Mask = Eigen::Array<bool, Eigen::Dynamic, 1>;

Mask mostly_known(const std::vector<Stretch>& steps) {
  Eigen::ArrayXi counts = Eigen::ArrayXi::Zero(steps[0].delays.size());
  for (const Stretch& step : steps) counts += step.delays.isFinite().cast<int>();
  return 2 * counts > counts.maxCoeff();
}

// The median of five takes out a wrong peak, and leaves a walk or a change of seat as it is.
void remove_outliers(std::vector<Stretch>& steps) {
  constexpr Index width = 5;
  const Index count = std::ssize(steps);
  if (count < width) return;
  std::vector<float> values(count);
  for (Index m = 0; m < steps[0].delays.size(); ++m) {
    for (Index at = 0; at < count; ++at) values[at] = steps[at].delays[m];
    for (Index at = 0; at < count; ++at) {
      std::array<float, width> near{};
      std::copy_n(&values[std::clamp<Index>(at - width / 2, 0, count - width)], width, near.begin());
      std::ranges::sort(near);
      steps[at].delays[m] = near[width / 2];
    }
  }
}

// Joins neighbours where that adds less than `limit` to the squared error.
void join(std::vector<Stretch>& stretches, float limit) {
  std::size_t last = 0;
  for (std::size_t next = 1; next < stretches.size(); ++next) {
    Stretch& a = stretches[last];
    Stretch& b = stretches[next];
    const float share = static_cast<float>(b.count) / static_cast<float>(a.count + b.count);
    if (static_cast<float>(a.count) * share * (a.delays - b.delays).square().sum() <= limit) {
      a.delays += share * (b.delays - a.delays);
      a.count += b.count;
      a.end = b.end;
    } else if (++last != next) {
      stretches[last] = std::move(b);
    }
  }
  stretches.resize(last + 1);
}

}  // namespace

std::vector<Stretch> merge_stretches(std::vector<Stretch> steps) {
  if (steps.empty()) return {};
  const Mask known = mostly_known(steps);
  std::erase_if(steps, [&](const Stretch& step) { return (known && !step.delays.isFinite()).any(); });
  if (steps.size() < 3) return {};
  for (Stretch& step : steps) step.delays = known.select(step.delays, 0);

  // Second differences, so that a steady walk is not taken for scatter.
  std::vector<float> bends;
  for (std::size_t at = 2; at < steps.size(); ++at)
    bends.push_back((steps[at].delays - 2 * steps[at - 1].delays + steps[at - 2].delays).square().sum());
  const float finest = static_cast<float>(known.count()) * square(finest_seconds);
  const float limit = std::max(finest, 2 * quantile(bends, 0.5));
  remove_outliers(steps);
  for (const float share : {1 / 64.F, 1 / 16.F, 1 / 4.F, 1 / 2.F, 1.F, 1.F}) join(steps, share * limit);
  for (Stretch& step : steps) step.delays = known.select(step.delays, std::numeric_limits<float>::quiet_NaN());
  return steps;
}

}  // namespace unmix::directions
