#pragma once

#include <Eigen/Core>
#include <string>
#include <vector>

#include "spectral/stft.hpp"

/// The numbers behind the page's charts.
namespace unmix::report {

/// How a signal's samples are spread, in units of their standard deviation.
struct Distribution {
  static constexpr double reach = 6;
  static constexpr int bins = 49;

  std::vector<double> density;  ///< From -reach to reach.
  double kurtosis = 0;          ///< In excess of a Gaussian's.
  double negentropy = 0;        ///< In nats, from a histogram with bins of a tenth of the deviation.
};

/// Of samples whose mean is zero. Silence gives zeros.
Distribution distribution(std::span<const float> samples);

/// The two channels with most energy, in their order. In a conversation the others may be silent.
std::vector<int> loudest_pair(AudioView audio);

inline constexpr int spectrogram_bands = 128;

/// A byte for each band of each frame, on the mel scale from the lowest band up. 255 is a loud part of a sound that
/// peaks at full scale, and 0 is 64 dB less. The treble is lifted by 3 dB an octave.
std::string spectrogram(const Spectra& spectra, int row, int rate);

/// How each source reached each microphone: microphones by sources.
struct Paths {
  Eigen::MatrixXd gains;           ///< Of the part of the microphone that is a filtered copy of the source.
  Eigen::MatrixXd delays_seconds;  ///< Of its strongest arrival, after the source itself.
};

/// The first `microphones` rows of `spectra` are those, and the rest are the sources.
Paths paths(const Spectra& spectra, int microphones, int rate);

}  // namespace unmix::report
