#pragma once

#include <Eigen/Core>

#include "spectral/stft.hpp"

namespace unmix {

/// The spectra of single frames from here and there in a recording.
class FrameSpectra {
 public:
  FrameSpectra(double seconds, int rate) : stft_(Stft::of_seconds(seconds, rate)), fft_(stft_.size()), rate_(rate) {}

  Index frames() const { return stft_.size(); }
  Index bins() const { return stft_.bins(); }
  double hz_of(Index bin) const { return static_cast<double>(bin * rate_) / static_cast<double>(frames()); }
  Index bin_of(double hz) const { return std::min(bins() - 1, static_cast<Index>(hz / hz_of(1))); }

  /// Of `frames()` samples, under a Hann window.
  Eigen::ArrayXcd of(std::span<const float> samples) {
    stft_.load_frame(samples, stft_.overlap() - 1, fft_);
    fft_.forward();
    return Eigen::ArrayXcf::Map(fft_.spectrum(), bins()).cast<std::complex<double>>();
  }

 private:
  Stft stft_;
  Fft fft_;
  int rate_;
};

}  // namespace unmix
