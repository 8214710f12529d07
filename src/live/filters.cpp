#include "live/filters.hpp"

#include "core/numbers.hpp"

namespace unmix {
namespace {

constexpr double fade_seconds = 0.03;

PartitionedFilters passing_reference(const LivePlan& plan) {
  FilterBank filters(plan.options.sources, plan.channels, plan.lead + 1, plan.lead);
  filters.filter(0, plan.options.reference)[plan.lead] = 1;
  return {filters, plan.block};
}

}  // namespace

LiveFilters::LiveFilters(const LivePlan& plan)
    : banks_{passing_reference(plan), passing_reference(plan)},
      convolver_(plan.channels, plan.block, ceil_div(plan.taps, plan.block)),
      incoming_(plan.options.sources, plan.block, plan.rate),
      fade_frames_(round_up(static_cast<Index>(fade_seconds * plan.rate), plan.block)) {}

void LiveFilters::run(AudioView block, MutableAudioView out) {
  convolver_.push(block);
  convolver_.pull(banks_[changes_ % 2], out);
  if (!offered_) return;
  convolver_.pull(banks_[1 - changes_ % 2], incoming_);
  for (Index t = 0; t < out.frames(); ++t) {
    const float share = smooth_step(static_cast<double>(++faded_) / static_cast<double>(fade_frames_));
    for (int k = 0; k < out.channels(); ++k) out[k][t] += share * (incoming_[k][t] - out[k][t]);
  }
  if (faded_ < fade_frames_) return;
  faded_ = 0;
  ++changes_;
  offered_ = false;
}

bool LiveFilters::offer(const FilterBank& filters) {
  if (offered_) return false;
  banks_[1 - changes_ % 2] = PartitionedFilters(filters, incoming_.frames());
  offered_ = true;
  return true;
}

}  // namespace unmix
