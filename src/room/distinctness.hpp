#pragma once

#include <Eigen/Core>

#include "room/bands.hpp"

namespace unmix {

/// How much each of several signals behaves like a source of its own. A real source often has a band to itself, and
/// has it in many bands at once; an echo of the others, a steady noise, or a mixture does not.
struct Distinctness {
  /// The share of a signal's energy that comes while it is 8 dB over the others, their echo and its own background.
  /// It is a mean over the `low_bands`.
  Eigen::ArrayXd low_dominance;
  /// How much the signal's lead over the others moves alike in all bands, from 0 to 1.
  Eigen::ArrayXd coherence;
};

/// `signals` are two or more, as one microphone heard them.
Distinctness distinctness(AudioView signals);

/// One signal against the others, band by band.
struct Contest {
  Contest(const Eigen::ArrayXXf& own, const Eigen::ArrayXXf& others);

  Eigen::ArrayXf backgrounds;  ///< Of the signal itself.
  Eigen::ArrayXf dominance;
  Eigen::ArrayXXf lead;  ///< Frames by bands: the log of its power over the others' and their echo, standardised.
  float coherence;
};

/// Whether the spectrum of one channel varies over time just as that of a steady Gaussian noise does.
bool is_steady_noise(AudioView signal);

}  // namespace unmix
