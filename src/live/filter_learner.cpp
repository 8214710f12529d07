#include "live/filter_learner.hpp"

#include <utility>

#include "bins/noise_floor.hpp"
#include "live/causal_fit.hpp"
#include "live/filter_averaging.hpp"
#include "room/count.hpp"
#include "room/lbfgs.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/response.hpp"
#include "spectral/stft.hpp"

namespace unmix {
namespace {

// More would separate hardly better within the latency, and follow a talker who moves that much later.
constexpr Index recent_pieces = 12;
constexpr double log_odds_for_a_trial = -1;

// Smoothed over several of the filters' bins, so that it holds for audio yet to come.
BinMatrices density_of(AudioView audio) {
  const Spectra spectra = Stft::of_seconds(std::min(0.5, audio.seconds() / 8), audio.rate(), 2).analyse(audio);
  return covariance(spectra, spectra);
}

}  // namespace

FilterLearner::FilterLearner(const LivePlan& plan) : plan_(plan), random_(plan.options.seed) {}

// Counting costs a separation of its own, so it is done now and then.
int FilterLearner::sources_in(const Excerpt& excerpt, Index now) {
  constexpr Index pieces_between_counts = 4;
  const int most = std::min(plan_.most_at_once(), excerpt.useful);
  int sources = std::min(most, std::max(2, found_));
  if (found_ == 1 || now < next_count_) return sources;
  next_count_ = now + pieces_between_counts;
  for (; sources < most; ++sources) {
    allowed_seconds_ += plan_.filter_seconds(sources + 1, excerpt.audio.seconds()) / 4;
    if (!(log_odds_of_count(excerpt.microphones(), sources + 1, plan_.options.seed) > log_odds_for_a_trial)) break;
  }
  return sources;
}

std::optional<LiveModel> FilterLearner::learn(LiveMemory& memory, OutputAssignment& assignment) {
  allowed_seconds_ = 0;
  auto recalled = memory.recent(recent_pieces);
  if (recalled) {
    const int expected = std::min({plan_.options.sources, recalled->excerpt.useful, std::max(2, so_far_.present)});
    if (memory.forget_those_who_left(*recalled, recent_pieces, expected)) recalled = memory.recent(recent_pieces);
  }
  if (!recalled) return {};
  Excerpt& excerpt = recalled->excerpt;
  excerpt.audio = with_noise_floor(std::move(excerpt.audio), floors::live_noise);
  const ChannelMap map(excerpt, plan_.channels);
  const int sources = sources_in(excerpt, memory.count());
  const int reference = reference_in(excerpt, plan_.options.reference);
  allowed_seconds_ += plan_.filter_seconds(sources, excerpt.audio.seconds());
  microphones_ = excerpt.useful;

  const FilterBank last = demixing_.outputs == sources ? after_matrix(map.to_stream, demixing_) : FilterBank();
  const Relearned found = relearn(excerpt.microphones(), sources, so_far_, reference, last, random_);
  demixing_ = {};
  if (!as_vector(found.images).allFinite()) return {};
  demixing_ = after_matrix(map.to_excerpt, found.demixing);
  // One more must be found twice running, or each chance finding would take an output.
  if (std::exchange(found_, found.images.outputs) <= so_far_.present && found_ > so_far_.present) return {};
  so_far_ = {found_, std::max(found_, so_far_.most)};
  memory.note_last_words(*recalled, found.sources);

  const std::vector<int> outputs = assignment.assign(found.sources, excerpt, map);
  const auto level = static_cast<float>(excerpt.levels[reference]);
  const FilterBank causal =
      after_matrix(level * map.to_excerpt, within_latency(found.images, density_of(excerpt.microphones()), plan_));
  filters_ =
      averaged_with_last(moved_to(outputs, std::ranges::max(outputs) + 1, causal), filters_, excerpt, map, level);
  return LiveModel{excerpt.channels[reference], recalled->offsets, at_stream_rate(filters_, plan_)};
}

}  // namespace unmix
