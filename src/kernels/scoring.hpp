#pragma once

#include <cstddef>

/// The inner loops of BSS Eval, in double precision. Any count and alignment will do.
namespace unmix::kernels {

/// (u, v) = (u - r v, v - r u) / sqrt(1 - r^2), in the mixed form that stays accurate as the reflection r nears 1.
void rotate_hyperbolic(double reflection, std::ptrdiff_t count, double* u, double* v);

/// to -= scale * from
void subtract_scaled(double scale, std::ptrdiff_t count, const double* from, double* to);

/// sum += conj(a) b, on interleaved complex numbers.
void add_cross_spectrum(std::ptrdiff_t bins, const double* a, const double* b, double* sum);

}  // namespace unmix::kernels
