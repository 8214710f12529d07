#include "kernels/demixing.hpp"

#include <algorithm>
#include <array>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/demixing.cpp"
#include <hwy/foreach_target.h>

// Highway needs these after foreach_target.h.
#include <hwy/cache_control.h>

#include "kernels/solvers-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {
using namespace lanes;

void output_power(Cells demixing, Cells spectra, MutableCells power) {
  for_product(demixing, spectra, [power](Size row, Size frame, Size lane, Complex y) HWY_ATTR {
    store(norm(y), power.row(row) + frame * tile_bins + lane);
  });
}

void add_output_power(Cells demixing, Cells spectra, MutableCells power) {
  for_product(demixing, spectra, [power](Size row, Size frame, Size lane, Complex y) HWY_ATTR {
    float* sum = power.row(row) + frame * tile_bins + lane;
    store(hn::MulAdd(y.im, y.im, hn::MulAdd(y.re, y.re, load(sum))), sum);
  });
}

// Few sums run in all the lanes of a cell at once, to hide the latency of adding.
template <int Count, bool Same>
HWY_INLINE void add_weighted(const float* a, const float* b, Size begin, Size end, const WeightedSum* sums) {
  const float* next = a + (end - begin) * complex_cell;  // The caller's next frames, or the next tile.
  constexpr Size vectors = (Same || Count <= 3) && width < tile_bins ? 2 : 1;
  for (Size lane = 0; lane < tile_bins; lane += vectors * width) {
    std::array<Complex, Count * vectors> totals;
    for (Size i = 0; i < Count * vectors; ++i) totals[i] = load_complex(sums[i % Count].sum + lane + i / Count * width);
    for (Size at = begin * tile_bins; at < end * tile_bins; at += tile_bins) {
      for (Size v = 0; v < vectors; ++v) {
        if (Same) hwy::Prefetch(next + 2 * (at + lane + v * width));
        const Complex x = load_complex(a + 2 * at + lane + v * width);
        const Complex product =
            Same ? Complex{norm(x), all(0)} : correlation(x, load_complex(b + 2 * at + lane + v * width));
        for (int k = 0; k < Count; ++k) {
          const Real weight = load_once(sums[k].weights + at + lane + v * width);
          Complex& total = totals[v * Count + k];
          total.re = hn::MulAdd(product.re, weight, total.re);
          if (!Same) total.im = hn::MulAdd(product.im, weight, total.im);
        }
      }
    }
    for (Size i = 0; i < Count * vectors; ++i) store(totals[i], sums[i % Count].sum + lane + i / Count * width);
  }
}

void add_weighted_correlations(const float* a, const float* b, Size begin, Size end,
                               std::span<const WeightedSum> sums) {
  in_groups<6>(std::ssize(sums),
               [&](Size first, auto count) HWY_ATTR { add_weighted<count, false>(a, b, begin, end, &sums[first]); });
}

void weighted_covariances(Cells spectra, Cells weights, MutableCells covariances) {
  const Size channels = spectra.rows;
  const Size frames_in_cache = std::max<Size>(16, 96 / channels);
  for (Size row = 0; row < covariances.rows; ++row) std::fill_n(covariances.row(row), channels * complex_cell, 0.0F);
  for (Size begin = 0; begin < spectra.columns; begin += frames_in_cache) {
    const Size end = std::min(spectra.columns, begin + frames_in_cache);
    in_groups<4>(weights.rows, [&](Size first, auto sources) HWY_ATTR {
      for (Size i = 0; i < channels; ++i) {
        for (Size j = 0; j <= i; ++j) {
          std::array<WeightedSum, sources> sums;
          for (int k = 0; k < sources; ++k) {
            sums[k] = {weights.row(first + k), covariances.row((first + k) * channels + i) + j * complex_cell};
          }
          if (i == j) {
            add_weighted<sources, true>(spectra.row(i), spectra.row(i), begin, end, sums.data());
          } else {
            add_weighted<sources, false>(spectra.row(i), spectra.row(j), begin, end, sums.data());
          }
        }
      }
    });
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

template <class Count>
void project(Cells covariances, MutableCells demixing, MutableCells scratch, Count size) {
  for (Size lane = 0; lane < tile_bins; lane += width) {
    const Matrix w(demixing, lane);
    const Matrix square(scratch, lane);
    const Matrix paths(scratch, lane + size * complex_cell);
    for (Size i = 0; i < size; ++i) {
      for (Size j = 0; j < size; ++j) {
        square.set(i, j, w(i, j));
        paths.set(i, j, {all(i == j ? 1 : 0), all(0)});
      }
    }
    solve_in_place(square, size, paths, size);
    for (Size k = 0; k < size; ++k) {
      // With p column k of the paths W^-1, the new row is p^H V^-1, and its power is |p^H L^-H|^2.
      const Matrix v(covariances.some_rows(k * size, size), lane);
      for (Size i = 0; i < size; ++i) {
        for (Size j = 0; j < i; ++j) square.set(i, j, v(i, j));
        // Just above rounding error, so that V is positive definite even in a bin that holds nothing.
        square.set(i, i, {hn::MulAdd(v(i, i).re, all(1 + 1e-6F), all(1e-10F)), all(0)});
        square.set(size, i, conj(paths(i, k)));
      }
      factorise(square, size, size + 1);
      Real power = all(0);
      for (Size i = 0; i < size; ++i) power += norm(square(size, i));
      substitute_back(square, size, size + 1);
      const auto usable = hn::And(power > all(tiny), power < all(1 / tiny));
      const Real scale = all(1) / hn::Sqrt(power);
      for (Size i = 0; i < size; ++i) w.set(k, i, choose(usable, square(size, i) * scale, w(k, i)));
      // The later paths follow by Sherman and Morrison's formula.
      for (Size j = k + 1; j < size; ++j) {
        Complex leak = complex_zero();
        for (Size i = 0; i < size; ++i) leak = add_product(leak, w(k, i), paths(i, j));
        leak = choose(usable, leak * scale, complex_zero());
        for (Size i = 0; i < size; ++i) paths.set(i, j, subtract_product(paths(i, j), leak, paths(i, k)));
      }
    }
  }
}

void project_iteratively(Cells covariances, MutableCells demixing, MutableCells scratch) {
  constant_if_small<3>(demixing.rows, [&](auto size) HWY_ATTR { project(covariances, demixing, scratch, size); });
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {

void output_power(Cells demixing, Cells spectra, MutableCells power) {
  UNMIX_DISPATCH(output_power)(demixing, spectra, power);
}
void add_output_power(Cells demixing, Cells spectra, MutableCells power) {
  UNMIX_DISPATCH(add_output_power)(demixing, spectra, power);
}
void add_weighted_correlations(const float* a, const float* b, std::ptrdiff_t begin, std::ptrdiff_t end,
                               std::span<const WeightedSum> sums) {
  UNMIX_DISPATCH(add_weighted_correlations)(a, b, begin, end, sums);
}
void weighted_covariances(Cells spectra, Cells weights, MutableCells covariances) {
  UNMIX_DISPATCH(weighted_covariances)(spectra, weights, covariances);
}
void project_iteratively(Cells covariances, MutableCells demixing, MutableCells scratch) {
  UNMIX_DISPATCH(project_iteratively)(covariances, demixing, scratch);
}

}  // namespace unmix::kernels
#endif
