#pragma once

#include <array>

#include "voice/voiceprint.hpp"

namespace unmix {

/// Voices are compared on as many mel bands as both have: those of a sample rate of 16, 8 or 4 kHz.
inline constexpr std::array<Index, 3> voice_bandwidths{32, 23, 16};

/// A voiceprint as the vectors that the fitted weights apply to.
struct VoiceFeatures {
  /// The pitch, then the mean cepstrum without the level. The microphone and the seat colour it.
  Eigen::VectorXd timbre;
  /// The upper triangle of the matrix logarithm of the cepstra's covariance. No fixed colouring changes it.
  Eigen::VectorXd articulation;
};

/// From the lowest `bands` of a print that has as many.
VoiceFeatures voice_features(const Voiceprint& print, Index bands);

}  // namespace unmix
