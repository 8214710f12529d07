#pragma once

#include <complex>

#include "unmix/buffer.hpp"

namespace unmix {

/// The FFT of real samples, with its own work arrays: use one on each thread. Plans are shared, so these are cheap
/// to make, and the transforms never allocate or lock.
class Fft {
 public:
  /// `size` is a multiple of 64.
  explicit Fft(Index size);

  Index size() const { return static_cast<Index>(samples_.size()); }
  Index bins() const { return size() / 2 + 1; }
  Index tiles() const;

  float* samples() { return samples_.data(); }
  std::complex<float>* spectrum() { return reinterpret_cast<std::complex<float>*>(spectrum_.data()); }

  /// From `samples()` to `spectrum()`.
  void forward();
  /// From `spectrum()`, which it destroys, to `size()` times the samples.
  void inverse();

  /// The same, with the spectrum in `tiles()` complex cells that lie `stride` floats apart.
  void forward_to(float* cells, Index stride);
  /// Only the lowest `count` cells.
  void forward_to(float* cells, Index stride, Index count);
  void inverse_from(const float* cells, Index stride);

 private:
  struct Plans;
  const Plans* plans_;
  Buffer<float> samples_;
  Buffer<float> spectrum_;
};

/// The size nearest to `samples` that transforms quickly. It is a multiple of 64, and at least 128.
Index nearest_fft_size(double samples);
/// The first such size that is not below `samples`.
Index next_fft_size(Index samples);

}  // namespace unmix
