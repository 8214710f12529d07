#include "live/treble.hpp"

#include "spectral/response.hpp"

namespace unmix {
namespace {

// What raising the rate of a filter takes out of it, with the delay that the sources have.
FilterBank high_pass_for(const LivePlan& plan) {
  constexpr Index reach = 128;
  FilterBank unchanged(1, 1, 2 * reach, reach);
  unchanged.coefficients[reach] = 1;
  FilterBank filter = trimmed(upsampled(unchanged, plan.rate_factor), plan.lead + reach * plan.rate_factor, plan.lead);
  for (float& tap : filter.coefficients) tap = -tap;
  filter.coefficients[plan.lead] += 1;
  return filter;
}

}  // namespace

LiveTreble::LiveTreble(const LivePlan& plan)
    : high_pass_(high_pass_for(plan), plan.block),
      convolver_(1, plan.block, high_pass_.partitions()),
      treble_(1, plan.block, plan.rate),
      shares_(plan.options.sources, plan.rate) {}

void LiveTreble::add(AudioView reference, MutableAudioView sources) {
  convolver_.push(reference);
  convolver_.pull(high_pass_, treble_);
  for (Index t = 0; t < sources.frames(); ++t) {
    shares_.hear([&](int k) { return sources[k][t]; });
    for (int k = 0; k < sources.channels(); ++k) sources[k][t] += shares_.share(k) * treble_[0][t];
  }
}

}  // namespace unmix
