#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "diagnosis/bands.hpp"
#include "diagnosis/channels.hpp"
#include "diagnosis/dependence.hpp"
#include "diagnosis/faults.hpp"
#include "diagnosis/levels.hpp"
#include "diagnosis/mixdown.hpp"
#include "diagnosis/notes.hpp"
#include "diagnosis/survey.hpp"
#include "diagnosis/timecode.hpp"
#include "unmix/diagnosis.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

using enum ChannelState;

/// Amplitudes relative to the loudest channel.
constexpr double silence = 1e-6;
constexpr double loudest_hiss = 0.18;
/// A correlation that chance does not reach.
constexpr double shared_sound = 0.15;

bool is_extreme(float sample, const ChannelSurvey& channel) {
  return sample == channel.moments.lowest || sample == channel.moments.highest;
}

ChannelDiagnosis measure(const ChannelSurvey& channel, std::span<const float> scattered, Index frames) {
  ChannelDiagnosis found;
  if (channel.first_not_finite >= 0) found.state = not_finite;
  if (found.state == not_finite || frames == 0) return found;
  const auto count = static_cast<double>(frames);
  found.offset = channel.moments.sum / count;
  found.peak = channel.moments.peak();
  if (channel.moments.lowest == channel.moments.highest) return found;
  found.rms = std::sqrt(std::max(0.0, channel.moments.squares / count - square(found.offset)));
  // Exact at full scale. Audio that was clipped and then turned down shows among the scattered frames.
  const auto extreme = std::ranges::count_if(scattered, [&](float x) { return x != 0 && is_extreme(x, channel); });
  if (channel.at_full_scale >= 4 && found.peak <= 1) {
    found.clipped = static_cast<double>(channel.at_full_scale) / count;
  } else if (extreme >= 4) {
    found.clipped = static_cast<double>(extreme) / static_cast<double>(scattered.size());
  }
  return found;
}

/// Among the scattered frames. Clipping hides that a safety track is a copy, and a pop makes all channels alike.
std::vector<bool> misleading_frames(const Survey& surveyed, const Diagnosis& diagnosis) {
  const Channels& channels = diagnosis.channels;
  std::vector<bool> misleading(surveyed.scattered.frames());
  for (const int c : those_in(useful, channels)) {
    if (channels[c].clipped == 0 || channels[c].clipped > 0.05) continue;  // More than that is a square wave.
    for (Index frame = 0; frame < surveyed.scattered.frames(); ++frame) {
      if (is_extreme(surveyed.scattered[c][frame], surveyed.channels[c])) misleading[frame] = true;
    }
  }
  for (const Fault& fault : diagnosis.faults) {
    const Index end = std::min(ceil_div(fault.end, surveyed.spacing), surveyed.scattered.frames());
    for (Index frame = fault.first / surveyed.spacing; frame < end; ++frame) misleading[frame] = true;
  }
  return misleading;
}

void mark_silent(Channels& channels) {
  const double loudest = loudest_rms(channels);
  for (const int c : those_in(useful, channels)) {
    // An input that settles leaves a trace of its slope, and of the steps in which that is rounded.
    const bool only_settles = channels[c].rms < std::min(0.1 * channels[c].drift, 1e-3 * loudest);
    if (channels[c].rms <= silence * loudest || only_settles) channels[c].state = silent;
  }
}

/// Timecode is kept if it has leaked, since it can then be taken out of the others.
void mark_timecode(const Recording& recording, const Blocks& blocks, const Dependence& dependence, Channels& channels) {
  std::vector<int> codes;
  std::vector<int> others;
  for (const int c : those_in(useful, channels)) (is_timecode(recording, blocks, c) ? codes : others).push_back(c);
  for (const int c : codes) {
    const auto shares_sound = [&](int other) { return std::abs(dependence.correlation(c, other)) > shared_sound; };
    if (others.size() > 1 && std::ranges::none_of(others, shares_sound)) channels[c].state = timecode;
  }
}

void mark_hiss(const Recording& recording, const Blocks& blocks, const Dependence& dependence, Diagnosis& diagnosis) {
  Channels& channels = diagnosis.channels;
  const double loudest = loudest_rms(channels);
  std::vector<int> lively = those_in(useful, channels);
  std::vector<bool> steady(channels.size());
  for (const int c : lively) steady[c] = is_steady(recording, blocks, c, diagnosis.faults);
  std::erase_if(lively, [&](int c) { return steady[c] && channels[c].rms < loudest_hiss * loudest; });
  const bool all_noise = std::ranges::all_of(lively, [&](int c) { return steady[c]; });
  for (const int c : those_in(useful, channels)) {
    if (all_noise && channels[c].rms > 1e-3 * loudest) continue;
    // A lively channel is kept by its correlation with itself. Drifts correlate by chance.
    const auto shares_sound = [&](int other) {
      return other == c ||
             (channels[c].drift < channels[c].rms && std::abs(dependence.correlation(c, other)) > shared_sound);
    };
    if (std::ranges::none_of(lively, shares_sound)) channels[c].state = hiss;
  }
}

/// Those of the useful channels, in order, with any that overlap on one channel made one.
std::vector<Fault> tidied(std::vector<Fault> faults, const Channels& channels, Index frames) {
  std::ranges::stable_sort(faults, {}, &Fault::first);
  std::vector<Fault> tidy;
  std::vector<Index> latest(channels.size(), -1);
  for (Fault& fault : faults) {
    if (channels[fault.channel].state != useful) continue;
    fault.end = std::min(fault.end, frames);
    Index& last = latest[fault.channel];
    if (last >= 0 && fault.first <= tidy[last].end) {
      if (fault.end - fault.first > tidy[last].end - tidy[last].first) tidy[last].kind = fault.kind;
      tidy[last].end = std::max(tidy[last].end, fault.end);
    } else {
      last = std::ssize(tidy);
      tidy.push_back(fault);
    }
  }
  return tidy;
}

void add_faults(const Recording& recording, const Blocks& blocks, Diagnosis& diagnosis) {
  const std::vector<int> channels = those_in(useful, diagnosis.channels);
  if (channels.size() < 2) return;
  const auto add = [&](const std::vector<Fault>& more) {
    std::ranges::copy(more, std::back_inserter(diagnosis.faults));
  };
  add(find_dropouts(recording, blocks, channels));
  add(find_wind(recording, blocks, channels));
  add(find_knocks(recording, blocks, channels, diagnosis.faults));
  add(find_bumps(recording, blocks, channels));
}

/// Settles which of the channels that count as useful so far are so, and when.
void sift(const Recording& recording, const Survey& surveyed, Diagnosis& diagnosis) {
  const Blocks& blocks = surveyed.blocks;
  Channels& channels = diagnosis.channels;
  diagnosis.faults = find_pops(blocks, those_in(useful, channels));
  correct_levels(blocks, diagnosis.faults, channels);
  mark_silent(channels);
  const Dependence dependence(surveyed.scattered, misleading_frames(surveyed, diagnosis));
  const bool is_within_limits = diagnosis.obstacle.empty();
  if (is_within_limits) mark_timecode(recording, blocks, dependence, channels);
  mark_hiss(recording, blocks, dependence, diagnosis);
  // An exact dependence does not tell a mix from its parts, so mixdowns go first. Their copies would explain them.
  dependence.mark_copies(channels);
  if (is_within_limits) diagnosis.notes = mark_mixdowns(recording, blocks, dependence, channels);
  dependence.mark_sums(channels);

  // A knock shows only once the copies are gone, and may be all that an empty input holds.
  const std::size_t pops = diagnosis.faults.size();
  if (is_within_limits) add_faults(recording, blocks, diagnosis);
  if (diagnosis.faults.size() > pops) {
    correct_levels(blocks, diagnosis.faults, channels);
    mark_silent(channels);
    mark_hiss(recording, blocks, dependence, diagnosis);
  }
  diagnosis.faults = tidied(diagnosis.faults, channels, recording.frames());
  if (is_within_limits) find_narrow_bands(recording, channels);
}

}  // namespace

Diagnosis examine(const Recording& recording, const Options& options) {
  Diagnosis diagnosis;
  diagnosis.obstacle = obstacle_in_shape(recording, options);
  if (recording.channels() < 1 || recording.channels() > most_channels || recording.rate() < 1) return diagnosis;

  const Survey surveyed = survey(recording, options.progress);
  Channels& channels = diagnosis.channels;
  for (int c = 0; c < recording.channels(); ++c) {
    channels.push_back(measure(surveyed.channels[c], surveyed.scattered[c], recording.frames()));
    if (channels[c].state == not_finite && diagnosis.obstacle.empty()) {
      diagnosis.obstacle = fmt::format(
          "channel {} has a sample that is not finite (NaN or infinity) at {:.3f} s. Repair it, or export the audio "
          "again",
          c + 1, static_cast<double>(surveyed.channels[c].first_not_finite) / recording.rate());
    }
    const bool picked = options.channels.empty() || std::ranges::count(options.channels, c) != 0;
    if (channels[c].state == useful && !picked) channels[c].state = unpicked;
  }
  sift(recording, surveyed, diagnosis);

  diagnosis.useful = those_in(useful, channels);
  const std::vector<std::string> notes = notes_on(diagnosis, recording.rate());
  diagnosis.notes.insert(diagnosis.notes.begin(), notes.begin(), notes.end());
  if (diagnosis.obstacle.empty()) diagnosis.obstacle = too_few_channels(diagnosis, options);
  return diagnosis;
}

Diagnosis diagnose(const Recording& recording, const Options& options) {
  if (const std::string obstacle = obstacle_in_shape(recording, options); !obstacle.empty()) throw Error(obstacle);
  Diagnosis diagnosis = examine(recording, options);
  if (!diagnosis.obstacle.empty()) throw Error(diagnosis.obstacle);
  return diagnosis;
}

}  // namespace unmix
