#pragma once

#include <vector>

#include "core/numbers.hpp"

namespace unmix {

/// How to share out a band that lies above the one in which sources were separated. Speech has its treble in hisses
/// and bursts, which reach down into that band, so it goes to whoever is loud at the top of it.
class TrebleShares {
 public:
  TrebleShares(int sources, int rate) : sources_(sources), step_(1 / (smoothing_seconds * rate)) {}

  /// Takes the next frame, in which source k is `sample(k)`. It never allocates.
  template <class Sample>
  void hear(const Sample& sample) {
    total_ = 0;
    for (int k = 0; k < std::ssize(sources_); ++k) {
      Source& source = sources_[k];
      const double now = sample(k);
      const double curvature = now - 2 * source.last + source.before_last;
      source.before_last = source.last;
      source.last = now;
      source.rough_power += step_ * (square(curvature) + not_denormal - source.rough_power);
      source.power += step_ * (source.rough_power - source.power);
      total_ += source.power;
    }
  }

  /// The shares sum to 1, and start equal.
  float share(int source) const { return static_cast<float>(sources_[source].power / total_); }

 private:
  static constexpr double smoothing_seconds = 0.003;
  static constexpr double not_denormal = 1e-100;

  struct Source {
    double last = 0;
    double before_last = 0;
    double rough_power = not_denormal;
    double power = not_denormal;
  };

  std::vector<Source> sources_;
  double step_;
  double total_ = not_denormal * static_cast<double>(sources_.size());
};

}  // namespace unmix
