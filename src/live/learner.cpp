#include "live/learner.hpp"

#include <utility>

#include "bins/noise_floor.hpp"
#include "live/causal_fit.hpp"
#include "live/relearn.hpp"
#include "live/steadying.hpp"
#include "room/descent.hpp"
#include "spectral/response.hpp"

namespace unmix {
namespace {

// The filters that come nearest to `images` within the latency.
FilterBank within_latency(const FilterBank& images, AudioView audio, const LivePlan& plan) {
  const int factor = plan.rate_factor;
  // Raising the rate spreads each tap, so the first and last are left free.
  const Index spread = factor > 1 ? std::min<Index>(plan.lead / factor, 64) : 0;
  const Index taps = plan.taps / factor;
  const Index lead = plan.lead / factor;
  return trimmed(causal_fit(images, audio, taps - 2 * spread, lead - spread), taps, lead);
}

FilterBank at_stream_rate(const FilterBank& learned, const LivePlan& plan) {
  FilterBank filters = trimmed(upsampled(learned, plan.rate_factor), plan.taps, plan.lead);
  // The learner never sees an offset, so none may pass.
  auto each = Eigen::ArrayXXf::Map(filters.coefficients.data(), filters.taps, Index{filters.outputs} * filters.inputs);
  each.rowwise() -= each.colwise().mean().eval();
  return filters;
}

}  // namespace

LiveLearner::LiveLearner(const LivePlan& plan)
    : plan_(plan),
      memory_(plan),
      piece_(plan.channels, plan.piece, plan.rate),
      random_(plan.options.seed),
      seating_(plan.options.sources) {}

void LiveLearner::hear(AudioView block) {
  copy_frames(block, 0, piece_.slice(filled_, block.frames()));
  filled_ = (filled_ + block.frames()) % plan_.piece;
  if (filled_ == 0 && memory_.add(piece_)) has_news_ = true;
}

std::optional<FilterBank> LiveLearner::learn() {
  if (!std::exchange(has_news_, false)) return {};
  std::optional<Excerpt> excerpt = memory_.excerpt();
  if (excerpt && memory_.forget_those_who_left(*excerpt, std::min(plan_.options.sources, excerpt->useful))) {
    excerpt = memory_.excerpt();
  }
  if (!excerpt) return {};
  excerpt->audio = with_noise_floor(std::move(excerpt->audio), floors::live_noise);
  const ChannelMap map(*excerpt, plan_.channels);
  const int sources = std::min(plan_.options.sources, excerpt->useful);
  // If the reference has died, the first microphone of use stands in.
  const auto place = std::ranges::find(excerpt->channels, plan_.options.reference) - excerpt->channels.begin();
  const int reference = static_cast<int>(place % excerpt->useful);

  const FilterBank last = demixing_.outputs == sources ? after_matrix(map.to_stream, demixing_) : FilterBank();
  const Relearned found = relearn(excerpt->microphones(), sources, reference, last, random_);
  demixing_ = {};
  if (!as_vector(found.images).allFinite()) return {};
  demixing_ = after_matrix(map.to_excerpt, found.demixing);
  microphones_ = excerpt->useful;
  memory_.note(found.sources);

  const FilterBank images = seating_.seat(found.images, found.sources, *excerpt, map);
  const auto level = static_cast<float>(excerpt->levels[reference]);
  FilterBank fresh = after_matrix(level * map.to_excerpt, within_latency(images, excerpt->microphones(), plan_));
  filters_ = steadied(std::move(fresh), filters_, *excerpt, map, level);
  return at_stream_rate(filters_, plan_);
}

}  // namespace unmix
