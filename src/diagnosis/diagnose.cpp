#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "diagnosis/channels.hpp"
#include "diagnosis/dependence.hpp"
#include "diagnosis/remarks.hpp"
#include "diagnosis/survey.hpp"
#include "unmix/diagnosis.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

using enum ChannelState;

/// Amplitudes relative to the loudest channel.
constexpr double silence = 1e-6;
constexpr double loudest_hiss = 0.18;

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

/// Clipping hides that a safety track is a copy.
std::vector<bool> clipped_frames(const Survey& surveyed, const Channels& channels) {
  std::vector<bool> clipped(surveyed.scattered.frames());
  for (const int c : those_in(useful, channels)) {
    if (channels[c].clipped == 0 || channels[c].clipped > 0.05) continue;  // More than that is a square wave.
    for (Index frame = 0; frame < surveyed.scattered.frames(); ++frame) {
      if (is_extreme(surveyed.scattered[c][frame], surveyed.channels[c])) clipped[frame] = true;
    }
  }
  return clipped;
}

/// Whether the power varies by less than a quarter from block to block. No voice or instrument does that.
bool is_steady(const ChannelSurvey& channel) {
  return channel.blocks >= 8 &&
         channel.block_power_squared * static_cast<double>(channel.blocks) < square(channel.block_power) * 1.0625;
}

void mark_hiss(const Survey& surveyed, const Dependence& dependence, Channels& channels) {
  const double loudest = loudest_rms(channels);
  std::vector<int> lively = those_in(useful, channels);
  std::erase_if(lively,
                [&](int c) { return is_steady(surveyed.channels[c]) && channels[c].rms < loudest_hiss * loudest; });
  const bool all_noise = std::ranges::all_of(lively, [&](int c) { return is_steady(surveyed.channels[c]); });
  for (const int c : those_in(useful, channels)) {
    if (all_noise && channels[c].rms > 1e-3 * loudest) continue;
    // A lively channel is kept by its correlation with itself.
    const auto shares_sound = [&](int other) {
      return other == c || std::abs(dependence.correlation(c, other)) > 0.15;
    };
    if (std::ranges::none_of(lively, shares_sound)) channels[c].state = hiss;
  }
}

}  // namespace

Diagnosis examine(const Recording& recording, const Options& options) {
  Diagnosis diagnosis;
  diagnosis.obstacle = obstacle_in_shape(recording, options);
  if (recording.channels() < 1 || recording.channels() > most_channels || recording.rate() < 1) return diagnosis;

  Survey surveyed = survey(recording, options.progress);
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
  const double loudest = loudest_rms(channels);
  for (const int c : those_in(useful, channels)) {
    if (channels[c].rms <= silence * loudest) channels[c].state = silent;
  }
  const Dependence dependence(surveyed.scattered, clipped_frames(surveyed, channels));
  mark_hiss(surveyed, dependence, channels);
  dependence.mark_redundant(channels);

  diagnosis.useful = those_in(useful, channels);
  diagnosis.notes = notes_on(channels);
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
