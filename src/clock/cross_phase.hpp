#pragma once

#include <complex>
#include <vector>

#include "clock/one_channel.hpp"
#include "spectral/fft.hpp"

namespace unmix {

/// The phases of a cross-spectrum up to about 4 kHz, or a sum of such. A sound that the second recorder holds
/// `lag` seconds further into its file than the first turns them by -2 pi f lag.
using Phases = std::vector<std::complex<float>>;

double energy(const Phases& phases);
void add(const Phases& phases, Phases& sum);

/// How well two sets of phases agree, from -1 to 1, when the first is taken to lag the second by `lag`.
struct Match {
  double lag = 0;
  double similarity = 0;
};

/// Compares two recorders frame by frame. Lags and times are in seconds. For one thread.
class CrossPhase {
 public:
  static constexpr Index bins = 1024;

  CrossPhase(const OneChannel& first, const OneChannel& second);

  const OneChannel& first() const { return first_; }
  const OneChannel& second() const { return second_; }
  /// Half a frame.
  double hop_seconds() const { return 0.5 / bin_hertz_; }
  /// Whether both recorders were running throughout a frame around `time`.
  bool overlaps(double time, double lag) const;

  struct Frame {
    Phases phases;  ///< Of magnitude 1, or 0 in silence.
    double first_power = 0;
    double second_power = 0;
  };
  /// The frame around `time` on the first recorder against that around `time + lag`, exactly, on the second.
  Frame frame(double time, double lag);

  /// Takes `lag` out of the phases.
  void advance(Phases& phases, double lag) const;
  /// The best match with a lag of `centre` plus or minus `reach`, which together lie within a hop.
  Match match(const Phases& phases, const Phases& known, double centre, double reach);
  /// The similarity at one lag.
  double similarity(Phases phases, const Phases& known, double lag) const;
  /// The lag of the strongest path that a sound took.
  double strongest_lag(const Phases& phases);

 private:
  double transform(const OneChannel& channel, Index start, Phases& spectrum);

  OneChannel first_;
  OneChannel second_;
  Fft fft_;
  Fft lag_fft_;
  double bin_hertz_;
  Buffer<float> window_;
};

}  // namespace unmix
