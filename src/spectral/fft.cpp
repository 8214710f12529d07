#include "spectral/fft.hpp"

#include <fftw3.h>

#include <algorithm>
#include <numbers>

#include "core/numbers.hpp"
#include "kernels/frames.hpp"
#include "spectral/shared_plans.hpp"

namespace unmix {
namespace {

using kernels::complex_cell;
using kernels::tile_bins;

// The program may use FFTW too, and there is one planner for all. Its lock must be there before any thread plans.
[[maybe_unused]] const bool planner_is_locked = (fftwf_make_planner_thread_safe(), true);

fftwf_complex* as_pairs(Buffer<float>& values) { return reinterpret_cast<fftwf_complex*>(values.data()); }

}  // namespace

// FFTW's complex transform of half the size, and one pass of our own, take half the time of its real transform.
struct Fft::Plans {
  explicit Plans(Index size) : twiddles(size / 2) {
    Buffer<float> from(size);
    Buffer<float> to(size);
    // FFTW_MEASURE would give different bits from run to run.
    forward = fftwf_plan_dft_1d(static_cast<int>(size / 2), as_pairs(from), as_pairs(to), FFTW_FORWARD, FFTW_ESTIMATE);
    inverse = fftwf_plan_dft_1d(static_cast<int>(size / 2), as_pairs(from), as_pairs(to), FFTW_BACKWARD, FFTW_ESTIMATE);
    const std::complex<double> step = std::polar(1.0, -2 * std::numbers::pi / static_cast<double>(size));
    std::complex<double> twiddle(0, -1);
    for (Index k = 0; k < size / 4; ++k) {
      twiddle *= step;
      twiddles[2 * k] = static_cast<float>(twiddle.real());
      twiddles[2 * k + 1] = static_cast<float>(twiddle.imag());
    }
  }
  fftwf_plan forward;
  fftwf_plan inverse;
  Buffer<float> twiddles;
};

Fft::Fft(Index size) : plans_(&shared_plans<Plans>(size)), samples_(size), spectrum_(tiles() * complex_cell) {}

Index Fft::tiles() const { return ceil_div(bins(), tile_bins); }

void Fft::forward() {
  fftwf_execute_dft(plans_->forward, as_pairs(samples_), as_pairs(spectrum_));
  kernels::untangle(spectrum_.data(), size() / 2, plans_->twiddles.data(), 1, 0.5F);
  spectrum()[bins() - 1] = spectrum_[0] - spectrum_[1];
  spectrum()[0] = spectrum_[0] + spectrum_[1];
}

void Fft::inverse() {
  spectrum()[0] = {spectrum_[0] + spectrum_[size()], spectrum_[0] - spectrum_[size()]};
  kernels::untangle(spectrum_.data(), size() / 2, plans_->twiddles.data(), -1, 1);
  fftwf_execute_dft(plans_->inverse, as_pairs(spectrum_), as_pairs(samples_));
}

void Fft::forward_to(float* cells, Index stride) { forward_to(cells, stride, tiles()); }

void Fft::forward_to(float* cells, Index stride, Index count) {
  forward();
  std::fill(spectrum_.begin() + 2 * bins(), spectrum_.end(), 0.0F);
  kernels::split_into_cells(spectrum_.data(), count, stride, cells);
}

void Fft::inverse_from(const float* cells, Index stride) {
  kernels::join_from_cells(cells, tiles(), stride, spectrum_.data());
  inverse();
}

Index next_fft_size(Index samples) {
  for (const Index size : {128, 192}) {
    if (size >= samples) return size;
  }
  for (Index unit = 64; unit <= 2048; unit *= 2) {
    for (const Index factor : {4, 5, 6}) {
      if (factor * unit >= samples) return factor * unit;
    }
  }
  // Beyond the cache, strides that are large powers of two collide in it, and nearly double the time.
  for (Index unit = 128;; unit *= 2) {
    for (const Index factor : {125, 150, 200}) {
      if (factor * unit >= samples) return factor * unit;
    }
  }
}

Index nearest_fft_size(double samples) {
  constexpr double half_step = 1.125;  // Neighbouring sizes differ by a fifth to a half.
  return next_fft_size(static_cast<Index>(samples / half_step));
}

}  // namespace unmix
