#pragma once

#include <Eigen/Core>

#include "unmix/audio.hpp"

namespace unmix {

/// What a voiceprint is made from: a column for every 20 ms.
struct SpeechFrames {
  static constexpr double hop_seconds = 0.02;
  static constexpr Index mel_bands = 32;

  Eigen::ArrayXXf power;    ///< In mel bands from 60 to 7,600 Hz. Those that the sample rate cannot hold are left out.
  Eigen::ArrayXf pitch;     ///< In octaves above 100 Hz.
  Eigen::ArrayXf salience;  ///< How clearly the frame has that pitch, from 0 to 1.
};

/// Analyses the first channel. The result does not depend on its level.
SpeechFrames speech_frames(AudioView speech);

/// Of the steps between frames with a pitch, the share in which it glides. That of a note stays, or leaps.
double gliding_share(const SpeechFrames& frames);

/// Speech glides more than this, and instruments less.
inline constexpr double least_gliding_share = 0.3;

}  // namespace unmix
