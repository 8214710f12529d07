#pragma once

#include <Eigen/Core>
#include <array>

#include "spectral/stft.hpp"
#include "unmix/diagnosis.hpp"

namespace unmix {

/// How strong each channel is in eighths of a second from all over a recording, from 100 Hz to 3.5 kHz. There are two
/// measures. *Level* suits speech. *Onsets* count only what has just risen, which even in a band is mostly of one
/// source.
class LevelProbes {
 public:
  static constexpr int measures = 2;

  /// `faults` are in the channels of `audio`, which is borrowed.
  LevelProbes(const Recording& audio, const std::vector<Fault>& faults);

  int channels() const { return audio_.channels(); }
  Index count() const { return powers_[0].rows(); }
  Index start_of(Index probe) const;
  /// Not a number during a fault, and outside the recording.
  auto power(int measure, int channel) const { return powers_[measure].col(channel); }
  /// The probes in which a channel is well above its usual.
  const std::vector<Index>& loud(int measure, int channel) const { return loud_[measure][channel]; }

  /// The least that channel `to` has of the power of `from` when that is loud, but for a few strays. It is the bleed
  /// of the one into the other, if the other's source ever rests. Infinite if `from` is never loud.
  double least_ratio(int measure, int from, int to) const;

  /// The delay of each channel after `from`, in seconds, by the points of some probes at which it has less than its
  /// `shares` of the power of `from`. Not a number if they share no sound there.
  Eigen::ArrayXd delays_after(int from, const std::vector<Index>& chosen, const Eigen::ArrayXd& shares) const;

 private:
  Spectra spectra_of(Index probe) const;

  const Recording& audio_;
  Stft stft_;
  Index hop_;  // Half a frame.
  Index bins_;
  std::array<Eigen::ArrayXXf, measures> powers_;
  std::array<std::vector<std::vector<Index>>, measures> loud_;
};

/// The smallest of some values but for a few strays, or infinity if there are none.
double low_end(std::vector<float> values);

}  // namespace unmix
