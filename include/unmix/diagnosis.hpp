#pragma once

#include <string>
#include <vector>

#include "unmix/options.hpp"
#include "unmix/recording.hpp"

namespace unmix {

/// The stated limits. Duration has no upper one.
inline constexpr int most_channels = 64;
inline constexpr int lowest_rate = 4000;
inline constexpr int highest_rate = 384000;
inline constexpr double shortest_seconds = 0.25;

enum class ChannelState {
  useful,
  unpicked,    ///< Not among `Options::channels`.
  silent,      ///< Constant, or 120 dB below the loudest channel.
  hiss,        ///< A faint, steady noise that no other channel shares: an input with nothing plugged in.
  copy,        ///< Another channel, at any gain and polarity.
  mix,         ///< A weighted sum of other channels.
  not_finite,  ///< Holds a NaN or an infinity.
  timecode,    ///< Linear timecode, and nothing else.
};

/// The offset and the level are those outside the channel's faults.
struct ChannelDiagnosis {
  ChannelState state = ChannelState::useful;
  double offset = 0;         ///< The mean: DC.
  double rms = 0;            ///< About the mean, and without the drift.
  double peak = 0;           ///< The largest magnitude.
  double clipped = 0;        ///< The share of the samples that is flat against a ceiling.
  std::vector<int> made_of;  ///< For a copy or a mix: the channels that it repeats, counted from 0.
  double drift = 0;          ///< The RMS of a wander below the audible band, if it is strong enough to matter.
  double band_hz = 0;        ///< Where its sound ends, if that is far below where another channel's does. Or else 0.
};

/// A stretch in which one useful channel cannot be trusted.
struct Fault {
  enum class Kind {
    dropout,  ///< It is dead or muted, and misses what the others hear.
    knock,    ///< A short, loud noise of its own: a knock or a pop.
    wind,     ///< A longer one: wind or handling.
    off,      ///< Its recorder was not running, which only a job from files can know.
  };
  int channel = 0;  ///< Counted from 0.
  Index first = 0;  ///< A frame of the recording.
  Index end = 0;    ///< The frame after the last.
  Kind kind = Kind::dropout;
};

/// The state of a recording's channels.
struct Diagnosis {
  std::vector<ChannelDiagnosis> channels;
  std::vector<int> useful;         ///< The channels that the methods get, counted from 0.
  std::vector<std::string> notes;  ///< What was left out or looks wrong, as sentences.
  std::string obstacle;            ///< Why the recording cannot be separated. Empty if it can.
  std::vector<Fault> faults{};     ///< In the order of their first frames. Those of one channel do not overlap.
};

/// Examines every sample, in one pass. A recording with too many channels gets an obstacle and nothing else.
Diagnosis examine(const Recording& recording, const Options& options = {});

/// The same, but throws the obstacle as an `Error`.
Diagnosis diagnose(const Recording& recording, const Options& options = {});

/// Why audio of this shape is past the limits, or nothing.
std::string past_limits(int channels, int rate);

}  // namespace unmix
