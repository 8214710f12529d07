#pragma once

#include "spectral/fft.hpp"
#include "spectral/grid.hpp"
#include "unmix/audio.hpp"

namespace unmix {

/// A short-time Fourier transform that reconstructs exactly at any length. White noise of variance v has power v in
/// every bin. Frame t ends at sample (t + 1) * hop, and every sample lies in `overlap` frames.
class Stft {
 public:
  /// `size` is one of the FFT's sizes, and `overlap` is 2 or 4. The window is Hann, or its root for 2.
  Stft(Index size, int overlap);
  static Stft of_seconds(double frame_seconds, int rate, int overlap = 4);

  Index size() const { return static_cast<Index>(analysis_.size()); }
  Index hop() const { return size() / overlap_; }
  int overlap() const { return overlap_; }
  Index bins() const { return size() / 2 + 1; }
  Index frames_for(Index samples) const { return ceil_div(samples, hop()) + overlap_ - 1; }

  Spectra analyse(AudioView audio) const;
  /// Fills `out`, which is as long as the analysed audio was.
  void synthesise(const Spectra& spectra, MutableAudioView out) const;

  /// Puts one windowed frame into `fft.samples()`.
  void load_frame(std::span<const float> samples, Index frame, Fft& fft) const;
  /// Adds `fft.samples()`, after an inverse transform, to its place in `samples`.
  void add_frame(Fft& fft, Index frame, std::span<float> samples) const;

 private:
  Index start_of(Index frame) const { return (frame + 1) * hop() - size(); }

  int overlap_;
  Buffer<float> analysis_;
  Buffer<float> synthesis_;
};

}  // namespace unmix
