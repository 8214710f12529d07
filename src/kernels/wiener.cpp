#include "kernels/wiener.hpp"

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/wiener.cpp"
#include <hwy/foreach_target.h>

#include "kernels/solvers-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {
using namespace lanes;

void solve_mixture(Cells covariances, Cells variances, Cells spectra, MutableCells scratch, MutableCells solved,
                   MutableCells traces) {
  const Size size = spectra.rows;
  for (Size frame = 0; frame < spectra.columns; ++frame) {
    for (Size lane = 0; lane < tile_bins; lane += width) {
      const Matrix r(covariances, lane);
      const Matrix sum(scratch, lane);
      const Matrix inverse(scratch, lane + size * complex_cell);
      const Size at = frame * tile_bins + lane;
      for (Size i = 0; i < size; ++i) {
        for (Size j = 0; j < size; ++j) {
          Complex entry = complex_zero();
          for (Size n = 0; n < variances.rows; ++n)
            entry = add_scaled(entry, r(n * size + i, j), load(variances.row(n) + at));
          sum.set(i, j, entry);
          inverse.set(i, j, {all(i == j ? 1 : 0), all(0)});
        }
      }
      solve_in_place(sum, size, inverse, size);
      for (Size i = 0; i < size; ++i) {
        Complex entry = complex_zero();
        for (Size j = 0; j < size; ++j) entry = add_product(entry, inverse(i, j), Matrix(spectra, lane)(j, frame));
        Matrix(solved, lane).set(i, frame, entry);
      }
      for (Size n = 0; n < variances.rows; ++n) {
        Real trace = all(0);
        for (Size i = 0; i < size; ++i) {
          for (Size j = 0; j < size; ++j) trace += correlation(inverse(i, j), r(n * size + i, j)).re;
        }
        store(trace, traces.row(n) + at);
      }
    }
  }
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {

void solve_mixture(Cells covariances, Cells variances, Cells spectra, MutableCells scratch, MutableCells solved,
                   MutableCells traces) {
  UNMIX_DISPATCH(solve_mixture)(covariances, variances, spectra, scratch, solved, traces);
}

}  // namespace unmix::kernels
#endif
