#include "pipeline/activity.hpp"

#include <numeric>

#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "core/statistics.hpp"
#include "kernels/moments.hpp"
#include "model/parts.hpp"
#include "timeline/segments.hpp"

namespace unmix {
namespace {

constexpr double step_seconds = 0.05;
constexpr double shortest_span_seconds = 0.125;

// The level at which most of the energy comes, however rarely the source sounds.
double typical_energy(const std::vector<double>& energies) {
  double weighted = 0;
  double total = 1e-300;
  for (const double energy : energies) {
    weighted += std::sqrt(energy) * energy;
    total += std::sqrt(energy);
  }
  return weighted / total;
}

}  // namespace

ActivityMeter::ActivityMeter(const Model& model)
    : in_turns_(model.parts().conversation.has_value()),
      // The faint ends of words are not told from leftover bleed, so a track's pauses seem longer.
      longest_pause_seconds_(model.parts().tracks ? 1 : 0.5),
      width_(model.channels_per_source()),
      rate_(model.rate()),
      step_(std::max<Index>(1, std::lround(step_seconds * rate_))),
      energies_(model.sources()) {}

void ActivityMeter::add(AudioView block) {
  parallel_for(std::ssize(energies_), [&](Index source) {
    std::vector<double>& energies = energies_[source];
    energies.resize(ceil_div(frames_ + block.frames(), step_));
    for (Index at = 0, count = 0; at < block.frames(); at += count) {
      count = std::min(step_ - (frames_ + at) % step_, block.frames() - at);
      for (int slot = 0; slot < width_; ++slot) {
        const float* samples = &block[static_cast<int>(source) * width_ + slot][at];
        energies[(frames_ + at) / step_] += kernels::moments(samples, count).squares / width_;
      }
    }
  });
  frames_ += block.frames();
}

void ActivityMeter::report(const Timeline& timeline, std::vector<SourceSummary>& sources) const {
  if (frames_ == 0) return;
  std::vector<double> all(energies_[0].size());
  for (const std::vector<double>& energies : energies_) std::ranges::transform(all, energies, all.begin(), std::plus());
  const double typical_of_all = typical_energy(all);
  const auto seconds = [&](Index step) { return static_cast<double>(std::min(step * step_, frames_)) / rate_; };
  for (std::size_t source = 0; source < energies_.size(); ++source) {
    const std::vector<double>& energies = energies_[source];
    sources[source].level_db = decibels(std::reduce(energies.begin(), energies.end()) / static_cast<double>(frames_));
    if (in_turns_) {
      sources[source].active = spans_of(timeline, static_cast<int>(source), rate_);
      continue;
    }
    // Active means near the source's own level, over its background, and too strong to be the others' leakage.
    const double typical = typical_energy(energies);
    const double background = std::min(4 * quantile(energies, 0.1), typical / 4);
    const double least = std::max({typical / 100, background, typical_of_all / 3000});
    std::vector<Span> spans;
    for (Index step = 0; step < std::ssize(energies); ++step) {
      if (energies[step] <= std::max(least, all[step] / 30)) continue;
      if (spans.empty() || seconds(step) - spans.back().end_seconds > longest_pause_seconds_)
        spans.push_back({seconds(step), 0});
      spans.back().end_seconds = seconds(step + 1);
    }
    std::erase_if(spans,
                  [](const Span& span) { return span.end_seconds - span.start_seconds < shortest_span_seconds; });
    sources[source].active = std::move(spans);
  }
}

}  // namespace unmix
