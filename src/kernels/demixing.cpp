#include "kernels/demixing.hpp"

#include <algorithm>
#include <array>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/demixing.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {
using namespace lanes;

// Frames at a time, so that their cells stay in the first-level cache while each row or pair goes over them.
HWY_INLINE Size frames_in_cache(Size channels) { return std::max<Size>(8, 128 / channels); }

void output_power(Cells demixing, Cells spectra, MutableCells power) {
  in_groups(demixing.rows, [&](Size first, auto rows) HWY_ATTR {
    for (Size frame = 0; frame < spectra.columns; ++frame) {
      for (Size lane = 0; lane < tile_bins; lane += width) {
        const Matrix w(demixing, lane);
        const Matrix x(spectra, lane);
        std::array<Complex, rows> y;
        for (int i = 0; i < rows; ++i) y[i] = w(first + i, 0) * x(0, frame);
        for (Size m = 1; m < spectra.rows; ++m) {
          for (int i = 0; i < rows; ++i) y[i] = add_product(y[i], w(first + i, m), x(m, frame));
        }
        for (int i = 0; i < rows; ++i) store(norm(y[i]), power.row(first + i) + frame * tile_bins + lane);
      }
    }
  });
}

template <int Sources>
HWY_INLINE void add_outer_products(Matrix<const float> x, Size channels, const float* weights, Size weight_stride,
                                   Size begin, Size end, Matrix<float> sums) {
  for (Size i = 0; i < channels; ++i) {
    for (Size j = 0; j <= i; ++j) {
      std::array<Complex, Sources> sum;
      sum.fill(complex_zero());
      const auto add = [&](const auto& product) HWY_ATTR {
        for (Size frame = begin; frame < end; ++frame) {
          const auto value = product(frame);
          for (int k = 0; k < Sources; ++k) {
            const Real weight = load(weights + k * weight_stride + frame * tile_bins);
            if constexpr (std::is_same_v<decltype(value), const Complex>) {
              sum[k] = add_scaled(sum[k], value, weight);
            } else {
              sum[k].re = hn::MulAdd(value, weight, sum[k].re);
            }
          }
        }
      };
      if (i == j) {
        add([&](Size frame) HWY_ATTR { return norm(x(i, frame)); });
      } else {
        add([&](Size frame) HWY_ATTR { return correlation(x(i, frame), x(j, frame)); });
      }
      for (int k = 0; k < Sources; ++k) sums.set(k * channels + i, j, sums(k * channels + i, j) + sum[k]);
    }
  }
}

void weighted_covariances(Cells spectra, Cells weights, MutableCells covariances) {
  const Size channels = spectra.rows;
  for (Size row = 0; row < covariances.rows; ++row) std::fill_n(covariances.row(row), channels * complex_cell, 0.0F);
  for (Size begin = 0; begin < spectra.columns; begin += frames_in_cache(channels)) {
    const Size end = std::min(spectra.columns, begin + frames_in_cache(channels));
    for (Size lane = 0; lane < tile_bins; lane += width) {
      in_groups(weights.rows, [&](Size first, auto sources) HWY_ATTR {
        add_outer_products<sources>(Matrix(spectra, lane), channels, weights.row(first) + lane, weights.row_stride,
                                    begin, end, Matrix(covariances.some_rows(first * channels, channels), lane));
      });
    }
  }
  const Real mean = all(1 / static_cast<float>(spectra.columns));
  for (Size lane = 0; lane < tile_bins; lane += width) {
    for (Size k = 0; k < weights.rows; ++k) {
      const Matrix v(covariances.some_rows(k * channels, channels), lane);
      for (Size i = 0; i < channels; ++i) {
        for (Size j = 0; j <= i; ++j) {
          v.set(i, j, v(i, j) * mean);
          v.set(j, i, conj(v(i, j)));
        }
      }
    }
  }
}

void project_iteratively(Cells covariances, MutableCells demixing, MutableCells scratch) {
  const Size size = demixing.rows;
  for (Size lane = 0; lane < tile_bins; lane += width) {
    const Matrix w(demixing, lane);
    const Matrix left(scratch, lane);
    const Matrix solution(scratch, lane + size * complex_cell);
    for (Size k = 0; k < size; ++k) {
      const Matrix v(covariances.some_rows(k * size, size), lane);
      // Just above rounding error, so that V is positive definite even in a bin that holds nothing.
      const auto ridge = [&](Size i) HWY_ATTR { return hn::MulAdd(v(i, i).re, all(1e-6F), all(1e-10F)); };
      for (Size i = 0; i < size; ++i) {
        for (Size j = 0; j < size; ++j) {
          Complex sum = w(i, j) * ridge(j);
          for (Size m = 0; m < size; ++m) sum = add_product(sum, w(i, m), v(m, j));
          left.set(i, j, sum);
        }
        solution.set(i, 0, {all(i == k ? 1 : 0), all(0)});
      }
      solve_in_place(left, size, solution, 1);
      Real power = all(0);
      Real least = all(0);
      for (Size i = 0; i < size; ++i) {
        Complex sum = complex_zero();
        for (Size j = 0; j < size; ++j) sum = add_product(sum, v(i, j), solution(j, 0));
        power += correlation(sum, solution(i, 0)).re;
        least = hn::MulAdd(ridge(i), norm(solution(i, 0)), least);
      }
      power = hn::Max(power, all(0)) + least;
      const auto usable = hn::And(power > all(tiny), power < all(1 / tiny));
      const Real scale = all(1) / hn::Sqrt(power);
      for (Size i = 0; i < size; ++i) w.set(k, i, choose(usable, conj(solution(i, 0)) * scale, w(k, i)));
    }
  }
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {

void output_power(Cells demixing, Cells spectra, MutableCells power) {
  UNMIX_DISPATCH(output_power)(demixing, spectra, power);
}
void weighted_covariances(Cells spectra, Cells weights, MutableCells covariances) {
  UNMIX_DISPATCH(weighted_covariances)(spectra, weights, covariances);
}
void project_iteratively(Cells covariances, MutableCells demixing, MutableCells scratch) {
  UNMIX_DISPATCH(project_iteratively)(covariances, demixing, scratch);
}

}  // namespace unmix::kernels
#endif
