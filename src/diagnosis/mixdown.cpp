#include "diagnosis/mixdown.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bins/delays.hpp"
#include "core/numbers.hpp"
#include "diagnosis/mix_fit.hpp"

// A good fit alone proves nothing: close microphones of an array predict each other, and so do the channels of a mix by
// gains while its sources take turns. So the parts must be unlike each other, or else the channel must do what no
// microphone does: come late, or level its sound.
namespace unmix {
namespace {

/// Misfits. A compressor or a lossy codec leaves less than the first, and the echoes of any room more. The last is
/// that of a beam that is steered and has its noise suppressed.
constexpr double good_fit = 0.07;
constexpr double close_fit = 0.004;
constexpr double loose_fit = 0.6;

struct Candidate {
  int channel = 0;
  MixFit fit;
};

/// The channels that add at least `share` of the power at two probes or more that fit well.
std::vector<int> parts_of(const MixFit& fit, const Eigen::ArrayXd& share) {
  const Marks fits = fit.misfits <= std::max(good_fit, fit.misfit());
  std::vector<int> parts;
  for (int c = 0; c < fit.shares.cols(); ++c) {
    if ((fits && fit.shares.col(c) >= share).count() >= 2) parts.push_back(c);
  }
  return parts;
}

std::vector<int> leading_parts(const MixFit& fit) { return parts_of(fit, fit.shares.rowwise().maxCoeff().max(1e-3)); }
std::vector<int> all_parts(const MixFit& fit) { return parts_of(fit, (fit.misfits / 2).max(0.02).min(0.1)); }

/// How far two channels are in phase, or in antiphase, below 1 kHz where one of them leads: from -1 to 1.
double likeness(const Probes& probes, const MixFit& fit, int a, int b) {
  double sum = 0;
  double count = 1e-9;
  for (const Index row : some_of(fit.led_by(a) || fit.led_by(b), probes.count())) {
    const auto low = probes.at(fit.probes[row]).topRows(probes.low_bins()).array();
    const Eigen::ArrayXcd cross = low.col(a) * low.col(b).conjugate();
    sum += (cross.square().real() / (cross.abs2() + 1e-300)).mean();
    ++count;
  }
  return sum / count;
}

bool has_unlike_parts(const Probes& probes, const MixFit& fit) {
  constexpr double chance_likeness = 0.2;
  std::vector<int> parts = leading_parts(fit);
  // In a dense array a microphone is roughly its neighbours, which are alike, and now and then by chance a far one.
  if (fit.misfit() > 4 * close_fit)
    std::erase_if(parts, [&](int part) { return 6 * fit.led_by(part).count() < fit.misfits.size(); });
  return std::ranges::any_of(parts, [&](int a) {
    return std::ranges::any_of(parts, [&](int b) { return a < b && likeness(probes, fit, a, b) < chance_likeness; });
  });
}

/// Whether each part is also there while another leads, wherever it would add more than `least_share`. A microphone
/// without echoes that is as far from two talkers as two others are repeats first one and then the other.
bool is_a_sum(const MixFit& fit, double least_share) {
  Index expected = 0;
  Index found = 0;
  for (const int part : leading_parts(fit)) {
    const Marks leads = fit.led_by(part);
    const Track usual = square(quantile(fit.gains.col(part), leads, 0.25)) * fit.powers.col(part);
    const Marks due = !leads && fit.misfits < good_fit && usual > fit.misfits.max(least_share);
    expected += due.count();
    found += (due && fit.shares.col(part) > usual / 16).count();
  }
  return 2 * found + 4 >= expected;
}

/// Whether some part's gain is seen to change by 2 dB.
bool has_moving_gains(const MixFit& fit) {
  return std::ranges::any_of(leading_parts(fit), [&](int part) {
    const Marks sure = fit.shares.col(part) > 0.5 && fit.misfits < 0.01;
    return quantile(fit.gains.col(part), sure, 1) > 1.25 * quantile(fit.gains.col(part), sure, 0);
  });
}

/// The channel's power in each block, in step with its parts.
Track course_of(const Blocks& blocks, const Candidate& candidate) {
  const Index lag = std::lround(static_cast<double>(candidate.fit.lag) / static_cast<double>(blocks.frames));
  const Index count = std::max<Index>(0, blocks.count() - std::abs(lag));
  const auto power = blocks.power.col(candidate.channel);
  Track course = Track::Zero(blocks.count());
  if (lag >= 0) course.head(count) = power.tail(count);
  if (lag < 0) course.tail(count) = power.head(count);
  return course;
}

/// Whether the channel's gain swings by 3 dB. Of two channels that repeat each other, the levelled one is that
/// whose gain is lower where the other is loud.
bool is_levelled(const Blocks& blocks, const Candidate& candidate) {
  const Index reach = blocks.count_in(0.1);
  const std::vector<int> parts = all_parts(candidate.fit);
  const Track heard = moving_mean(blocks.power(Eigen::indexing::all, parts).rowwise().sum(), reach);
  const Track given = moving_mean(course_of(blocks, candidate), reach);
  const std::vector<Index> loud = some_of(heard > 0.01 * quantile(heard, 0.9) && given > 0, 1000);
  if (loud.empty()) return false;
  const Track levels = heard(loud).log();
  const Track gains = given(loud).log() - levels;
  return quantile(gains, 0.9) - quantile(gains, 0.1) > std::log(2.0) &&
         (parts.size() > 1 || ((levels - levels.mean()) * gains).sum() < 0);
}

/// The blocks, anywhere in the recording, in which the channel is louder than its parts can make it.
Marks own_sound(const Blocks& blocks, const Candidate& candidate) {
  const MixFit& fit = candidate.fit;
  Track most = Track::Zero(blocks.count());
  for (const int part : all_parts(fit)) {
    const double gain = (fit.shares.col(part) > fit.misfits).select(fit.gains.col(part), 0).maxCoeff();
    most += gain * (5 * moving_mean(blocks.power.col(part), 2)).sqrt();
  }
  const Marks marks = course_of(blocks, candidate) > most.square().max(0.01 * blocks.loud(candidate.channel));
  return marks.count() > blocks.count_in(0.1) ? marks : Marks::Constant(blocks.count(), false);
}

/// Whether sound reaches these channels through the air.
bool are_microphones(const Recording& recording, const Blocks& blocks, int loud, const std::vector<int>& channels) {
  const std::vector<Index> places = some_of(blocks.power.col(loud) > 0.1 * blocks.loud(loud), 16);
  const Index frames = std::min<Index>(recording.rate() / 4, recording.frames() / 16);
  Audio heard(std::min(static_cast<int>(channels.size()), 8), frames * std::ssize(places), recording.rate());
  for (Index i = 0; i < std::ssize(places); ++i) {
    const Audio piece = recording.excerpt(places[i] * blocks.frames - frames / 2, frames);
    for (int k = 0; k < heard.channels(); ++k) {
      const auto scale = static_cast<float>(1 / std::sqrt(blocks.power.col(channels[k]).mean()));
      std::ranges::transform(piece[channels[k]], &heard[k][i * frames], [&](float x) { return scale * x; });
    }
  }
  return !places.empty() && has_delays(heard);
}

class Search {
 public:
  Search(const Recording& recording, const Blocks& blocks, const Dependence& dependence,
         const std::vector<int>& channels)
      : recording_(recording),
        blocks_(blocks),
        dependence_(dependence),
        probes_(recording, blocks, channels),
        lags_(likely_lags(recording, blocks, channels)),
        left_(channels) {}

  /// Of the channels that are left, the mixdown that fits best. A microphone that dominates a mix fits that too.
  std::optional<Candidate> take_next() {
    const std::vector<Candidate> candidates = best_fits();
    for (Candidate candidate : candidates) {
      do_without_other_mixes(candidate, candidates);
      if (!is_mixdown(candidate)) continue;
      std::erase(left_, candidate.channel);
      for (std::vector<Index>& lags : lags_) {  // A device's other outputs are as late.
        if (std::ranges::count(lags, candidate.fit.lag) == 0) lags.push_back(candidate.fit.lag);
      }
      return candidate;
    }
    return {};
  }

 private:
  std::vector<int> others(int channel) const {
    std::vector<int> found = left_;
    std::erase(found, channel);
    return found;
  }

  double seconds(Index frames) const { return static_cast<double>(frames) / recording_.rate(); }
  /// Later than any microphone of a small array.
  bool is_late(Index lag) const { return seconds(lag) > 0.003; }
  /// Later than a microphone of a recorder that counts as synchronous.
  bool is_very_late(Index lag) const { return seconds(lag) > 0.032; }

  std::vector<Candidate> best_fits() {
    std::vector<Candidate> candidates;
    for (const int channel : left_) {
      std::optional<MixFit> best;
      for (const Index lag : lags_[channel]) {
        std::optional<MixFit> fit = fit_mix(probes_, channel, lag, others(channel));
        if (!fit || fit->misfit() > (is_very_late(lag) ? loose_fit : good_fit)) continue;
        // A late stereo mix fits its own other side too, with no lag.
        if (!best || fit->misfit() < best->misfit() || (best->lag == 0 && has_unlike_parts(probes_, *fit))) best = fit;
      }
      if (best) candidates.push_back({channel, std::move(*best)});
    }
    std::ranges::stable_sort(candidates, {}, [](const Candidate& one) { return one.fit.misfit(); });
    return candidates;
  }

  /// One side of a stereo mix is better explained by the microphones than by the other side.
  void do_without_other_mixes(Candidate& candidate, const std::vector<Candidate>& candidates) {
    std::vector<int> from = others(candidate.channel);
    const std::vector<int> parts = all_parts(candidate.fit);
    int trials = 0;
    for (const Candidate& other : candidates) {
      if (from.size() < 3 || std::ranges::count(parts, other.channel) == 0 || ++trials > 3) continue;
      std::vector<int> fewer = from;
      std::erase(fewer, other.channel);
      std::optional<MixFit> fit = fit_mix(probes_, candidate.channel, candidate.fit.lag, fewer);
      if (!fit || fit->misfit() > good_fit) continue;
      from = std::move(fewer);
      candidate.fit = std::move(*fit);
    }
  }

  bool is_mixdown(const Candidate& candidate) {
    const MixFit& fit = candidate.fit;
    const std::vector<int> parts = all_parts(fit);
    if (parts.empty()) return false;
    const Marks own = own_sound(blocks_, candidate);
    const auto in_a_room = [&](const std::vector<int>& channels) {
      return are_microphones(recording_, blocks_, candidate.channel, channels);
    };
    if (has_unlike_parts(probes_, fit)) {
      // Gates and automatic mixers close on faint bleed, but they do not delay the sound as the way to a boom does.
      if (fit.misfit() > good_fit || !is_a_sum(fit, seconds(fit.lag) < 0.0005 ? 0.25 : 0)) return false;
      // Without delays, whatever is not explained is one more source of a mix by gains.
      if (!in_a_room(parts))
        return !own.any() &&
               (has_moving_gains(fit) || dependence_.is_sum(candidate.channel, others(candidate.channel)));
      // A jingle may be on no track. But a guest whose line echoes the others is louder than that echo, and it is late.
      const Track power = course_of(blocks_, candidate);
      return !own.any() || (!is_late(fit.lag) && quantile(power, own, 0.5) < 3 * quantile(power, !own, 0.7));
    }
    if (own.any()) return false;
    const bool is_late_sum = parts.size() > 1 && is_late(fit.lag);
    if (is_late_sum && fit.misfit() < good_fit) return in_a_room(parts);
    return (is_late_sum || fit.misfit() < close_fit) && is_levelled(blocks_, candidate) &&
           in_a_room(parts.size() > 1 ? parts : others(candidate.channel));
  }

  const Recording& recording_;
  const Blocks& blocks_;
  const Dependence& dependence_;
  Probes probes_;
  std::vector<std::vector<Index>> lags_;
  std::vector<int> left_;
};

}  // namespace

std::vector<std::string> mark_mixdowns(const Recording& recording, const Blocks& blocks, const Dependence& dependence,
                                       Channels& channels) {
  const std::vector<int> useful = those_in(ChannelState::useful, channels);
  std::vector<std::string> notes;
  if (useful.size() < 3) return notes;
  Search search(recording, blocks, dependence, useful);
  for (std::size_t left = useful.size(); left > 2; --left) {
    const std::optional<Candidate> found = search.take_next();
    if (!found) break;
    ChannelDiagnosis& channel = channels[found->channel];
    channel.made_of = all_parts(found->fit);
    channel.state = channel.made_of.size() == 1 ? ChannelState::copy : ChannelState::mix;
    if (const std::vector<Range> runs = runs_of(own_sound(blocks, *found)); !runs.empty()) {
      notes.push_back(fmt::format("Channel {} also has a sound of its own, first at {:.1f} s, which is in no output.",
                                  found->channel + 1, blocks.seconds(runs[0].first)));
    }
  }
  return notes;
}

}  // namespace unmix
