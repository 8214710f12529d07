#pragma once

#include <Eigen/Core>

#include "unmix/audio.hpp"

namespace unmix {

/// How someone sounds, whatever they say.
struct Voiceprint {
  Eigen::VectorXd features;
  double seconds = 0;  ///< Of speech, without the pauses. 0 if there was none.
};

/// `speech` is one channel with one person on it, pauses allowed: 2 s at least, and more than 40 s adds little.
Voiceprint voiceprint_of(AudioView speech);

/// The natural logarithm of the likelihood ratio of one person to two, for speech that the same microphone heard in the
/// same room, from different places and with different words. It is symmetric, and 0 if either print has no speech.
double odds_of_same_voice(const Voiceprint& a, const Voiceprint& b);

}  // namespace unmix
