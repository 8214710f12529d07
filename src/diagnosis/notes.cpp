#include "diagnosis/notes.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/numbers.hpp"

namespace unmix {
namespace {

using enum ChannelState;

/// "channel 1", or "channels 1, 2 and 4".
std::string named(const std::vector<int>& channels) {
  std::string text = channels.size() == 1 ? "channel" : "channels";
  for (std::size_t i = 0; i < channels.size(); ++i) {
    text += fmt::format("{} {}", i == 0 ? "" : i + 1 == channels.size() ? " and" : ",", channels[i] + 1);
  }
  return text;
}

/// The rest of a sentence about a channel that is of no use; empty for any other.
std::string uselessness(const ChannelDiagnosis& channel) {
  if (channel.state == silent) return "is silent";
  if (channel.state == hiss) return "is silent but for steady hiss or hum";
  if (channel.state == copy) return fmt::format("is a copy of {}", named(channel.made_of));
  if (channel.state == mix) return fmt::format("is a mix of {}", named(channel.made_of));
  if (channel.state == timecode) return "is timecode";
  return "";
}

/// The rest of a sentence about a channel's faults of one kind; empty if it has none.
std::string account_of(const std::vector<Fault>& all, int channel, Fault::Kind kind, double rate) {
  std::vector<Fault> faults = all;
  std::erase_if(faults, [&](const Fault& fault) { return fault.channel != channel || fault.kind != kind; });
  if (faults.empty()) return "";
  const char* what = kind == Fault::Kind::dropout ? "has no sound"
                     : kind == Fault::Kind::knock ? "has a knock or a pop"
                                                  : "has wind";
  double seconds = 0;
  for (const Fault& fault : faults) seconds += static_cast<double>(fault.end - fault.first) / rate;
  const std::string more =
      faults.size() == 1 ? "" : fmt::format(" ({} such stretches, {:.1f} s in all)", faults.size(), seconds);
  return fmt::format("{} from {:.1f} to {:.1f} s{}, and is not trusted there", what,
                     static_cast<double>(faults[0].first) / rate, static_cast<double>(faults[0].end) / rate, more);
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

}  // namespace

std::vector<std::string> notes_on(const Diagnosis& diagnosis, int rate) {
  const Channels& channels = diagnosis.channels;
  constexpr double much_quieter = 0.1;  // In amplitude.
  const double loudest = loudest_rms(channels);
  std::vector<std::string> notes;
  for (int c = 0; c < std::ssize(channels); ++c) {
    const ChannelDiagnosis& channel = channels[c];
    const auto note = [&](const std::string& text) { notes.push_back(fmt::format("Channel {} {}.", c + 1, text)); };
    if (!uselessness(channel).empty()) note(uselessness(channel) + ", and is left out");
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
    if (channel.drift > 0.25 * channel.rms) note("drifts below the audible band, which is ignored");
    if (channel.band_hz > 0) {
      note(fmt::format("has nothing above {:.1f} kHz, so an output with its sound has none", channel.band_hz / 1000));
    }
  }
  for (const Fault::Kind kind : {Fault::Kind::dropout, Fault::Kind::knock, Fault::Kind::wind}) {
    const std::vector<int> heard = those_in(useful, channels);
    const auto account = [&](int c) { return account_of(diagnosis.faults, c, kind, rate); };
    const bool is_common =
        heard.size() > 1 && std::ranges::all_of(heard, [&](int c) { return account(c) == account(heard[0]); });
    for (const int c : is_common ? std::vector{heard[0]} : heard) {
      if (account(c).empty()) continue;
      notes.push_back(
          fmt::format("{} {}.", is_common ? "Every channel" : fmt::format("Channel {}", c + 1), account(c)));
    }
  }
  return notes;
}

std::string past_limits(int channels, int rate) {
  if (channels < 1) return "no channels";
  if (channels > most_channels) return fmt::format("{} channels, and the limit is {}", channels, most_channels);
  if (rate < lowest_rate || rate > highest_rate) {
    return fmt::format("a sample rate of {} Hz, and the limits are {} and {}", rate, lowest_rate, highest_rate);
  }
  return "";
}

std::string too_few_channels(const Diagnosis& diagnosis, const Options& options) {
  if (diagnosis.useful.empty()) return "the recording is silent. Check that the microphones were on";
  if (diagnosis.useful.size() > 1 || is_one_panned_source(diagnosis, options)) return "";
  std::string reasons;
  for (int c = 0; c < std::ssize(diagnosis.channels); ++c) {
    const std::string text = uselessness(diagnosis.channels[c]);
    if (!text.empty()) reasons += fmt::format("{}channel {} {}", reasons.empty() ? "" : ", ", c + 1, text);
  }
  const std::string cause = !reasons.empty()                 ? reasons + ", so the recording is mono in effect"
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

}  // namespace unmix
