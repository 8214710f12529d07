#pragma once

#include "core/range.hpp"
#include "spectral/stft.hpp"
#include "unmix/recording.hpp"

namespace unmix {

/// The two time scales of a conversation. Short frames, of 64 ms, are quick enough to follow turns. Long frames, of
/// 0.77 s, hold a room's whole echo, so that a matrix in each of their bins is a bank of long filters. They are used on
/// the low band alone, where most of the energy is and heads are small beside the waves. Short frame t is centred on
/// sample t times the hop.
class Framing {
 public:
  static constexpr Index hops_in_long_hop = 6;

  explicit Framing(int rate);

  const Stft& short_frames() const { return short_; }
  /// For the low band as audio.
  const Stft& long_frames() const { return long_; }
  Index frames_in(const Recording& recording) const { return ceil_div(recording.frames(), short_.hop()) + 1; }
  /// The short frames' bins up to 6 kHz, and those of the low band: whole tiles.
  Index speech_bins() const;
  Index low_bins() const;

  /// The first `bins` of some short frames.
  Spectra analyse(const Recording& recording, Range range, Index bins) const;
  /// The low band of short frames, as audio at a lower rate that starts at the first one's centre.
  Audio low_band(const Spectra& spectra) const;
  /// The other way: adds some short frames of the low band to `audio`, which starts `skipped` frames after `low` does.
  void add_low_band(std::span<const float> low, Index skipped, Range range, std::span<float> audio) const;

 private:
  Stft short_;
  Stft low_;  // The short frames at the low band's rate.
  Stft long_;
};

}  // namespace unmix
