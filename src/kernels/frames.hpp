#pragma once

#include "kernels/tiles.hpp"

/// The loops on either side of an FFT. Sample counts are multiples of 16; samples need no alignment.
namespace unmix::kernels {

/// out = samples * window
void multiply(const float* samples, const float* window, std::ptrdiff_t count, float* out);
/// sum += samples * window
void multiply_add(const float* samples, const float* window, std::ptrdiff_t count, float* sum);

/// From interleaved complex numbers to `tiles` complex cells that lie `stride` floats apart, and back.
void split_into_cells(const float* interleaved, std::ptrdiff_t tiles, std::ptrdiff_t stride, float* cells);
void join_from_cells(const float* cells, std::ptrdiff_t tiles, std::ptrdiff_t stride, float* interleaved);

/// The step between the FFT of 2n real samples and that of the n complex numbers they pair into, in place and in either
/// direction. For 0 < k < n, with a = z[k] and b = conj z[n - k], it sets z[k] = scale ((a + b) + t[k - 1] (a - b)).
/// The twiddles t, for k up to n / 2, are interleaved too, and aligned; `sign` -1 conjugates them.
void untangle(float* interleaved, std::ptrdiff_t n, const float* twiddles, float sign, float scale);

/// sum += a * b, over consecutive complex cells.
void add_products(const float* a, const float* b, std::ptrdiff_t cells, float* sum);

}  // namespace unmix::kernels
