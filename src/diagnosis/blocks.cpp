#include "diagnosis/blocks.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"

namespace unmix {
namespace {

std::vector<Index> marked(const Marks& marks) {
  std::vector<Index> found;
  for (Index i = 0; i < marks.size(); ++i) {
    if (marks[i]) found.push_back(i);
  }
  return found;
}

}  // namespace

Index Blocks::count_in(double seconds) const { return std::lround(seconds * rate / static_cast<double>(frames)); }

std::vector<Index> Blocks::peaks(int channel) const {
  const Index window = std::max<Index>(1, count_in(0.5));
  std::vector<Index> found;
  for (Index first = 0, peak = 0; first < count(); first += window) {
    const Range run{first, std::min(window, count() - first)};
    if (run.of(power.col(channel)).maxCoeff(&peak) > 0) found.push_back(first + peak);
  }
  return found;
}

double Blocks::loud(int channel) const { return quantile(power.col(channel)(peaks(channel)), 0.85); }

Marks Blocks::trusted(int channel, const std::vector<Fault>& faults) const {
  Marks marks = Marks::Constant(count(), true);
  for (const Fault& fault : faults) {
    if (fault.channel != channel) continue;
    Range::between(fault.first / frames, std::min(ceil_div(fault.end, frames), count())).of(marks) = false;
  }
  return marks;
}

Fault Blocks::fault(int channel, Range run, Fault::Kind kind) const {
  return {channel, std::max<Index>(0, run.first - 1) * frames, (run.end() + 1) * frames, kind};
}

Range grown(Range run, const Marks& marks, Index reach) {
  const Range most = run.widened(reach).within({0, marks.size()});
  while (run.first > most.first && marks[run.first - 1]) run = {run.first - 1, run.count + 1};
  while (run.end() < most.end() && marks[run.end()]) ++run.count;
  return run;
}

std::vector<Index> some_of(const Marks& marks, Index most) {
  const std::vector<Index> all = marked(marks);
  std::vector<Index> some(std::min(most, std::ssize(all)));
  for (std::size_t i = 0; i < some.size(); ++i) some[i] = all[(2 * i + 1) * all.size() / (2 * some.size())];
  return some;
}

double quantile(const Track& track, const Marks& marks, double share) { return quantile(track(marked(marks)), share); }

}  // namespace unmix
