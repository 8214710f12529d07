#pragma once

#include <cmath>
#include <numbers>

#include "core/random.hpp"
#include "unmix/audio.hpp"

// What can befall one channel. Times are in seconds, and levels are relative to the channel's RMS.
namespace unmix::test {

inline double rms_of(std::span<const float> samples) {
  double sum = 0;
  for (const double sample : samples) sum += sample * sample;
  return std::sqrt(sum / static_cast<double>(samples.size()));
}

/// Replaces each sample from `first` to `end` by `change(sample, seconds since first)`, both relative to the RMS.
template <class Change>
void spoil(Audio& audio, int channel, double first, double end, Change change) {
  const double rms = rms_of(audio[channel]);
  for (Index t = std::lround(first * audio.rate()); t < std::lround(end * audio.rate()); ++t) {
    float& sample = audio[channel][t];
    sample = static_cast<float>(rms * change(sample / rms, static_cast<double>(t) / audio.rate() - first));
  }
}

inline void mute(Audio& audio, int channel, double first, double end, double hiss = 0) {
  spoil(audio, channel, first, end, [&, random = Random(1)](double, double) mutable { return hiss * random.normal(); });
}

/// Noise of unit power, mostly below `hz`.
inline auto low_noise(double hz, int rate) {
  const double keep = std::exp(-2 * std::numbers::pi * hz / rate);
  return [keep, last = 0.0, random = Random(2)]() mutable {
    return last = keep * last + std::sqrt(1 - keep * keep) * random.normal();
  };
}

inline void knock(Audio& audio, int channel, double at) {
  spoil(audio, channel, at, at + 0.1, [noise = low_noise(500, audio.rate())](double x, double t) mutable {
    return x + 40 * std::exp(-t / 0.03) * noise();
  });
}

inline void blow(Audio& audio, int channel, double first, double end) {
  spoil(audio, channel, first, end, [&, noise = low_noise(40, audio.rate())](double x, double t) mutable {
    return x + 4 * std::sin(std::numbers::pi * t / (end - first)) * noise();
  });
}

}  // namespace unmix::test
