#include "kernels/prediction.hpp"

#include <algorithm>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/prediction.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {
using namespace lanes;

void prediction_error(Cells filters, Cells spectra, Size delay, float* power) {
  std::fill_n(power, spectra.columns * tile_bins, 0.0F);
  in_groups<4>(spectra.columns, [=](Size first, auto frames) HWY_ATTR {
    for (Size row = 0; row < spectra.rows; ++row) {
      for (Size lane = 0; lane < tile_bins; lane += width) {
        const Matrix x(spectra, lane);
        std::array<Complex, frames> errors;
        for (int t = 0; t < frames; ++t) errors[t] = x(row, first + t);
        for (Size column = 0, past = first - delay; column < filters.columns; --past) {
          for (Size m = 0; m < spectra.rows; ++m, ++column) {
            const Complex tap = Matrix(filters, lane)(row, column);
            for (int t = 0; t < frames; ++t) errors[t] = subtract_product(errors[t], tap, x(m, past + t));
          }
        }
        float* sums = power + first * tile_bins + lane;
        for (int t = 0; t < frames; ++t) store(load(sums + t * tile_bins) + norm(errors[t]), sums + t * tile_bins);
      }
    }
  });
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {

void prediction_error(Cells filters, Cells spectra, std::ptrdiff_t delay, float* power) {
  UNMIX_DISPATCH(prediction_error)(filters, spectra, delay, power);
}

}  // namespace unmix::kernels
#endif
