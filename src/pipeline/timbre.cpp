#include "pipeline/timbre.hpp"

#include "core/parallel.hpp"
#include "spectral/stft.hpp"

namespace unmix {
namespace {

using Eigen::ArrayXd;

constexpr double lowest_hz = 60;
constexpr Index pitch_steps = 48;     // A semitone each.
constexpr Index spectrum_steps = 21;  // A third of an octave each.

// The pitch whose first harmonics stand out most from what lies between them, in semitones.
Index pitch_of(const ArrayXd& magnitudes, double hz_per_bin) {
  const auto at = [&](double hz) {
    return magnitudes[std::min<Index>(std::lround(hz / hz_per_bin), magnitudes.size() - 1)];
  };
  ArrayXd salience = ArrayXd::Zero(3 * pitch_steps);
  for (Index step = 0; step < salience.size(); ++step) {
    const double hz = lowest_hz * std::exp2(static_cast<double>(step) / 36);
    for (int harmonic = 1; harmonic <= 5; ++harmonic)
      salience[step] += (at(harmonic * hz) - at((harmonic - 0.5) * hz)) / std::sqrt(harmonic);
  }
  Index best = 0;
  salience.maxCoeff(&best);
  return best / 3;
}

// The root of the share of time at each pitch, then the level of each band.
ArrayXd describe(AudioView voice) {
  const Stft stft = Stft::lasting(0.064, voice.rate(), 2);
  const Spectra spectra = stft.analyse(voice);
  const double hz_per_bin = voice.rate() / static_cast<double>(stft.size());
  ArrayXd pitches = ArrayXd::Constant(pitch_steps + 2, 1e-30);
  ArrayXd bands = ArrayXd::Constant(spectrum_steps, 1e-30);
  ArrayXd magnitudes(std::min<Index>(spectra.bins(), std::lround(7600 / hz_per_bin)));
  for (Index frame = 0; frame < spectra.columns(); ++frame) {
    for (Index bin = 0; bin < magnitudes.size(); ++bin) magnitudes[bin] = std::norm(spectra.get(0, bin, frame));
    for (Index bin = std::lround(lowest_hz / hz_per_bin) + 1; bin < magnitudes.size(); ++bin) {
      bands[static_cast<Index>(3 * std::log2(static_cast<double>(bin) * hz_per_bin / lowest_hz))] += magnitudes[bin];
    }
    pitches.segment<3>(pitch_of(magnitudes.sqrt().sqrt(), hz_per_bin)) +=
        std::sqrt(magnitudes.sum()) * Eigen::Array3d(1, 2, 1);
  }
  ArrayXd description(pitches.size() + bands.size());
  description << (pitches / pitches.sum()).sqrt(), (bands / bands.sum() + 1e-5).log();
  return description;
}

// A column for each voice: how it differs from the mean of them, in each part at unit length.
Eigen::MatrixXd contrasts(AudioView voices) {
  Eigen::MatrixXd all(pitch_steps + 2 + spectrum_steps, voices.channels());
  parallel_for(all.cols(), [&](Index k) { all.col(k) = describe(voices.channel(static_cast<int>(k))); });
  all.colwise() -= all.rowwise().mean().eval();
  for (Index k = 0; k < all.cols(); ++k) {
    all.col(k).head(pitch_steps + 2).normalize();
    all.col(k).tail(spectrum_steps).normalize();
  }
  return all;
}

}  // namespace

Eigen::MatrixXd voice_likeness(AudioView known, AudioView heard) {
  return contrasts(known).transpose() * contrasts(heard);
}

}  // namespace unmix
