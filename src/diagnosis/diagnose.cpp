#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "diagnosis/redundancy.hpp"
#include "diagnosis/survey.hpp"
#include "unmix/diagnosis.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

using Channels = std::vector<ChannelDiagnosis>;
using enum ChannelState;

/// Amplitudes relative to the loudest channel.
constexpr double silence = 1e-6;
constexpr double loudest_hiss = 0.18;
constexpr double much_quieter = 0.1;

std::vector<int> those_in(ChannelState state, const Channels& channels) {
  std::vector<int> found;
  for (int c = 0; c < std::ssize(channels); ++c) {
    if (channels[c].state == state) found.push_back(c);
  }
  return found;
}

double loudest_rms(const Channels& channels) {
  double loudest = 0;
  for (const int c : those_in(useful, channels)) loudest = std::max(loudest, channels[c].rms);
  return loudest;
}

/// "channel 1", or "channels 1, 2 and 4".
std::string named(const std::vector<int>& channels) {
  std::string text = channels.size() == 1 ? "channel" : "channels";
  for (std::size_t i = 0; i < channels.size(); ++i) {
    text += fmt::format("{} {}", i == 0 ? "" : i + 1 == channels.size() ? " and" : ",", channels[i] + 1);
  }
  return text;
}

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

/// The rest of a sentence about a channel that is of no use; empty for any other.
std::string fault(const ChannelDiagnosis& channel) {
  if (channel.state == silent) return "is silent";
  if (channel.state == hiss) return "is silent but for steady hiss or hum";
  if (channel.state == copy) return fmt::format("is a copy of {}", named(channel.made_of));
  if (channel.state == mix) return fmt::format("is a mix of {}", named(channel.made_of));
  return "";
}

std::vector<std::string> notes_on(const Channels& channels) {
  const double loudest = loudest_rms(channels);
  std::vector<std::string> notes;
  for (int c = 0; c < std::ssize(channels); ++c) {
    const ChannelDiagnosis& channel = channels[c];
    const auto note = [&](const std::string& text) { notes.push_back(fmt::format("Channel {} {}.", c + 1, text)); };
    if (!fault(channel).empty()) note(fault(channel) + ", and is left out");
    if (channel.state != useful) continue;
    if (channel.clipped > 0) {
      note(fmt::format("is clipped in {:.2g}% of its samples, where separation suffers", 100 * channel.clipped));
    }
    if (std::abs(channel.offset) > 0.25 * channel.rms) {
      note(fmt::format("has a DC offset of {:.2g}, which is removed", channel.offset));
    }
    if (channel.rms < much_quieter * loudest) {
      note(fmt::format("is {:.0f} dB quieter than the loudest", decibels(square(loudest / channel.rms))));
    }
  }
  return notes;
}

/// One source panned over several channels is a result. The same sound twice is a mono recording in disguise.
bool is_one_panned_source(const Diagnosis& diagnosis, const Options& options) {
  const std::vector<int> copies = those_in(copy, diagnosis.channels);
  const auto is_panned = [&](int c) {
    return std::abs(diagnosis.channels[c].rms / diagnosis.channels[diagnosis.useful[0]].rms - 1) > 0.01;
  };
  if (options.sources > 0) return options.sources == 1 && !copies.empty();
  return copies.size() >= 2 && std::ranges::any_of(copies, is_panned);
}

std::string too_few_channels(const Diagnosis& diagnosis, const Options& options) {
  if (diagnosis.useful.empty()) return "the recording is silent. Check that the microphones were on";
  if (diagnosis.useful.size() > 1 || is_one_panned_source(diagnosis, options)) return "";
  std::string faults;
  for (int c = 0; c < std::ssize(diagnosis.channels); ++c) {
    const std::string text = fault(diagnosis.channels[c]);
    if (!text.empty()) faults += fmt::format("{}channel {} {}", faults.empty() ? "" : ", ", c + 1, text);
  }
  const std::string cause = !faults.empty()                  ? faults + ", so the recording is mono in effect"
                            : diagnosis.channels.size() == 1 ? "the recording is mono"
                                                             : "only one channel was picked";
  return cause + ". Separation needs two or more microphones that hear the sources differently";
}

std::string obstacle_in_shape(const Recording& recording, const Options& options) {
  if (std::string limit = past_limits(recording.channels(), recording.rate()); !limit.empty()) {
    return "the recording has " + limit;
  }
  if (recording.seconds() < shortest_seconds) {
    return fmt::format("the recording is too short: {:.3g} s, where the least is {} s", recording.seconds(),
                       shortest_seconds);
  }
  for (const int channel : options.channels) {
    if (channel >= 0 && channel < recording.channels()) continue;
    return fmt::format("there is no channel {}: the recording has {}", Index{channel} + 1, recording.channels());
  }
  return "";
}

}  // namespace

std::string past_limits(int channels, int rate) {
  if (channels < 1) return "no channels";
  if (channels > most_channels) return fmt::format("{} channels, and the limit is {}", channels, most_channels);
  if (rate < lowest_rate || rate > highest_rate) {
    return fmt::format("a sample rate of {} Hz, and the limits are {} and {}", rate, lowest_rate, highest_rate);
  }
  return "";
}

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
