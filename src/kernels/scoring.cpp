#include "kernels/scoring.hpp"

#include <cmath>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scoring.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Plain loops, which the compiler vectorises for each target.
HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {

void rotate_hyperbolic(double reflection, std::ptrdiff_t count, double* HWY_RESTRICT u, double* HWY_RESTRICT v) {
  const double cosine = std::sqrt((1 - reflection) * (1 + reflection));
  const double secant = 1 / cosine;
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    u[i] = (u[i] - reflection * v[i]) * secant;
    v[i] = cosine * v[i] - reflection * u[i];
  }
}

void add_cross_spectrum(std::ptrdiff_t bins, const double* HWY_RESTRICT a, const double* HWY_RESTRICT b,
                        double* HWY_RESTRICT sum) {
  for (std::ptrdiff_t re = 0, im = 1; re < 2 * bins; re += 2, im += 2) {
    sum[re] += a[re] * b[re] + a[im] * b[im];
    sum[im] += a[re] * b[im] - a[im] * b[re];
  }
}

void subtract_scaled(double scale, std::ptrdiff_t count, const double* HWY_RESTRICT from, double* HWY_RESTRICT to) {
  for (std::ptrdiff_t i = 0; i < count; ++i) to[i] -= scale * from[i];
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {

void rotate_hyperbolic(double reflection, std::ptrdiff_t count, double* u, double* v) {
  UNMIX_DISPATCH(rotate_hyperbolic)(reflection, count, u, v);
}
void add_cross_spectrum(std::ptrdiff_t bins, const double* a, const double* b, double* sum) {
  UNMIX_DISPATCH(add_cross_spectrum)(bins, a, b, sum);
}
void subtract_scaled(double scale, std::ptrdiff_t count, const double* from, double* to) {
  UNMIX_DISPATCH(subtract_scaled)(scale, count, from, to);
}

}  // namespace unmix::kernels
#endif
