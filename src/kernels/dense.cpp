#include "kernels/dense.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "core/numbers.hpp"

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dense.cpp"
#include <hwy/foreach_target.h>
// Highway needs these after foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "kernels/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {
namespace {

constexpr Index width = lanes<double>;
/// Rows of a factor that are packed side by side: whole register tiles in either role.
template <class T>
constexpr Index strip = std::max<Index>(tile_rows, lanes<T>) * tile_vectors;
/// A strip of this depth stays in the first cache.
constexpr Index most_depth = 128;
using PanelRow = std::array<Vector<double>, panel_width / width>;

template <class T>
std::array<T, product_tile_size> offsets_in(const double* offsets, Range range) {
  std::array<T, product_tile_size> some;
  for (Index i = 0; i < range.count; ++i) some[i] = offsets != nullptr ? static_cast<T>(offsets[range.first + i]) : 0;
  return some;
}

template <class From, class Step, class Count, class T>
HWY_INLINE void pack_run(const From* from, Step step, Count count, const T* offsets, T common, T* HWY_RESTRICT to) {
  for (Index r = 0; r < count; ++r) to[r] = static_cast<T>(from[r * step]) - offsets[r] - common;
}

/// Copies part of a factor into strips of `inner.count` x `strip`, leaving the last strip's padding as it is. If
/// `by_rows`, its rows must be contiguous, and stay so.
template <class From, class T>
void pack(const From* data, const Factor& factor, Range rows, Range inner, bool by_rows, T* HWY_RESTRICT out) {
  const auto row_offset = offsets_in<T>(factor.row_offset, rows);
  const auto inner_offset = offsets_in<T>(factor.inner_offset, inner);
  data += rows.first * factor.row_step + inner.first * factor.inner_step;
  // The runs are too short for the processor to see the next one coming.
  const auto fetch_ahead = [&](Index run, Index runs, Index step, Index length) HWY_ATTR {
    const From* later = data + std::min(run + 4, runs - 1) * step;
    for (Index i = 0; i < length; i += 64 / sizeof(From)) hwy::Prefetch(later + i);
  };
  if (by_rows) {
    for (Index r = 0; r < rows.count; ++r) {
      fetch_ahead(r, rows.count, factor.row_step, inner.count);
      pack_run(data + r * factor.row_step, Constant<1>(), inner.count, inner_offset.data(), row_offset[r],
               out + r * inner.count);
    }
    return;
  }
  const auto copy = [&](Index first, Index k, auto count, auto step) HWY_ATTR {
    pack_run(data + first * step + k * factor.inner_step, step, count, row_offset.data() + first, inner_offset[k],
             out + first * inner.count + k * strip<T>);
  };
  const Index whole = rows.count / strip<T> * strip<T>;
  // Either way, memory is read in the order in which it lies.
  if (factor.row_step == 1) {
    for (Index k = 0; k < inner.count; ++k) {
      fetch_ahead(k, inner.count, factor.inner_step, rows.count);
      for (Index first = 0; first < whole; first += strip<T>) copy(first, k, Constant<strip<T>>(), Constant<1>());
      copy(whole, k, rows.count - whole, Constant<1>());
    }
    return;
  }
  for (Index first = 0; first < whole; first += strip<T>) {
    for (Index k = 0; k < inner.count; ++k) copy(first, k, Constant<strip<T>>(), factor.row_step);
  }
  for (Index k = 0; k < inner.count; ++k) copy(whole, k, rows.count - whole, factor.row_step);
}

template <class T>
void pack(const Factor& factor, Range rows, Range inner, bool by_rows, T* out) {
  if (const auto* const* singles = std::get_if<const float*>(&factor.data))
    return pack(*singles, factor, rows, inner, by_rows, out);
  pack(std::get<const double*>(factor.data), factor, rows, inner, by_rows, out);
}

/// The product in the precision of T, in rows of `stride`, which last until this thread's next call. Of a `symmetric`
/// one, only the lower triangle is complete.
template <class T>
const T* multiply(const Factor& left, Range rows, const Factor& right, Range columns, Range inner, bool symmetric,
                  Index stride) {
  // Kept between calls, because fresh pages would cost more than a small tile's arithmetic.
  thread_local Buffer<T> scratch((2 * most_depth + product_tile_size) * product_tile_size, T{0});
  T* right_strips = scratch.data();
  T* left_strips = symmetric ? right_strips : right_strips + most_depth * product_tile_size;
  T* sums = right_strips + 2 * most_depth * product_tile_size;
  const bool by_rows = !symmetric && left.inner_step == 1;
  std::fill_n(sums, round_up(rows.count, tile_rows) * stride, T{0});
  for (Index done = 0; done < inner.count; done += most_depth) {
    const Index depth = std::min(most_depth, inner.count - done);
    pack(right, columns, {inner.first + done, depth}, false, right_strips);
    if (!symmetric) pack(left, rows, {inner.first + done, depth}, by_rows, left_strips);
    const auto in_strips = [&](const T* strips, Index row) {
      return strips + row / strip<T> * strip<T> * depth + row % strip<T>;
    };
    in_groups<tile_vectors>(ceil_div(columns.count, lanes<T>), [&](Index vector, auto vectors) HWY_ATTR {
      const Index column = vector * lanes<T>;
      for (Index row = symmetric ? column / tile_rows * tile_rows : 0; row < rows.count; row += tile_rows) {
        const Coefficients<T> weights = by_rows ? Coefficients<T>{left_strips + row * depth, depth, 1}
                                                : Coefficients<T>{in_strips(left_strips, row), 1, strip<T>};
        multiply_rows<tile_rows, vectors, true>(weights, depth, in_strips(right_strips, column), strip<T>,
                                                vectors * lanes<T>, sums + row * stride + column, stride);
      }
    });
  }
  return sums;
}

template <class T>
void product_in(const Factor& left, Range rows, const Factor& right, Range columns, Range inner, double* out,
                Index out_stride) {
  constexpr Index longest_sum = 8 * most_depth;
  const bool symmetric = left == right && rows == columns;
  const Index stride = round_up(columns.count, lanes<T>);
  for (Index done = 0; done == 0 || done < inner.count; done += longest_sum) {
    const Range part{inner.first + done, std::min(longest_sum, inner.count - done)};
    const T* sums = multiply<T>(left, rows, right, columns, part, symmetric, stride);
    for (Index row = 0; row < rows.count; ++row) {
      const T* from = sums + row * stride;
      double* to = out + row * out_stride;
      for (Index column = 0; column < columns.count; ++column) to[column] = (done > 0 ? to[column] : 0) + from[column];
    }
  }
  for (Index row = 0; symmetric && row < rows.count; ++row) {
    for (Index column = row + 1; column < columns.count; ++column) {
      out[row * out_stride + column] = out[column * out_stride + row];
    }
  }
}

/// `update_and_multiply` on row r, left of the diagonal. Returns that part's product with u.
HWY_INLINE double update_row(double* row, Index r, const double* v, const double* w, const double* u, double* p) {
  const Tag<double> d;
  const auto v_r = hn::Set(d, v[r]);
  const auto w_r = hn::Set(d, w[r]);
  const auto u_r = hn::Set(d, u[r]);
  const auto step = [&](Index c, Vector<double> dot) HWY_ATTR {
    const auto a =
        hn::NegMulAdd(v_r, hn::LoadU(d, w + c), hn::NegMulAdd(w_r, hn::LoadU(d, v + c), hn::LoadU(d, row + c)));
    hn::StoreU(a, d, row + c);
    hn::StoreU(hn::MulAdd(a, u_r, hn::LoadU(d, p + c)), d, p + c);
    return hn::MulAdd(a, hn::LoadU(d, u + c), dot);
  };
  auto even = hn::Zero(d);
  auto odd = hn::Zero(d);
  Index c = 0;
  for (; c + 2 * width <= r; c += 2 * width) {
    even = step(c, even);
    odd = step(c + width, odd);
  }
  double dot = hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
  for (; c < r; ++c) {
    row[c] -= v[r] * w[c] + w[r] * v[c];
    p[c] += row[c] * u[r];
    dot += row[c] * u[c];
  }
  return dot;
}

}  // namespace

void product_tile(const Factor& left, Range rows, const Factor& right, Range columns, Range inner, double* out,
                  Index out_stride, Precision precision) {
  (precision == Precision::single ? product_in<float> : product_in<double>)(left, rows, right, columns, inner, out,
                                                                            out_stride);
}

void tanh_in_place(double* values, Index count) {
  const Tag<double> d;
  const auto one = hn::Set(d, 1.0);
  Index i = 0;
  for (; i + width <= count; i += width) {
    const auto x = hn::Min(hn::LoadU(d, values + i), hn::Set(d, 20.0));
    const auto grown = hn::Exp(d, hn::Add(x, x));
    hn::StoreU(hn::Div(hn::Sub(grown, one), hn::Add(grown, one)), d, values + i);
  }
  for (; i < count; ++i) values[i] = std::tanh(values[i]);
}

void update_and_multiply(double* matrix, Index stride, Index size, const double* v, const double* w, const double* u,
                         double* p) {
  for (Index r = 0; r < size; ++r) {
    double* row = matrix + r * stride;
    row[r] -= 2 * v[r] * w[r];
    p[r] = row[r] * u[r] + update_row(row, r, v, w, u, p);
  }
}

void rotate_panel(const PlaneRotation* rotations, Index count, double* panel) {
  const Tag<double> d;
  PanelRow upper;
  for (Index c = 0; c < std::ssize(upper); ++c) upper[c] = hn::Load(d, panel + c * width);
  for (Index k = count - 1; k >= 0; --k, panel += panel_width) {
    const auto cosine = hn::Set(d, rotations[k].cosine);
    const auto sine = hn::Set(d, rotations[k].sine);
    for (Index c = 0; c < std::ssize(upper); ++c) {
      const auto lower = hn::Load(d, panel + panel_width + c * width);
      hn::Store(hn::MulAdd(cosine, upper[c], hn::Mul(sine, lower)), d, panel + c * width);
      upper[c] = hn::NegMulAdd(sine, upper[c], hn::Mul(cosine, lower));
    }
  }
  for (Index c = 0; c < std::ssize(upper); ++c) hn::Store(upper[c], d, panel + c * width);
}

void reflect_panel(const double* v, Index rows, double* panel) {
  const Tag<double> d;
  PanelRow dots;
  for (auto& dot : dots) dot = hn::Zero(d);
  for (Index r = 0; r < rows; ++r) {
    for (Index c = 0; c < std::ssize(dots); ++c) {
      dots[c] = hn::MulAdd(hn::Set(d, v[r]), hn::Load(d, panel + r * panel_width + c * width), dots[c]);
    }
  }
  for (Index r = 0; r < rows; ++r) {
    const auto weight = hn::Set(d, v[r]);
    for (Index c = 0; c < std::ssize(dots); ++c) {
      double* at = panel + r * panel_width + c * width;
      hn::Store(hn::NegMulAdd(weight, dots[c], hn::Load(d, at)), d, at);
    }
  }
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {

void product_tile(const Factor& left, Range rows, const Factor& right, Range columns, Range inner, double* out,
                  Index out_stride, Precision precision) {
  UNMIX_DISPATCH(product_tile)(left, rows, right, columns, inner, out, out_stride, precision);
}

void tanh_in_place(double* values, Index count) { UNMIX_DISPATCH(tanh_in_place)(values, count); }

void update_and_multiply(double* matrix, Index stride, Index size, const double* v, const double* w, const double* u,
                         double* p) {
  UNMIX_DISPATCH(update_and_multiply)(matrix, stride, size, v, w, u, p);
}

void rotate_panel(const PlaneRotation* rotations, Index count, double* panel) {
  UNMIX_DISPATCH(rotate_panel)(rotations, count, panel);
}

void reflect_panel(const double* v, Index rows, double* panel) { UNMIX_DISPATCH(reflect_panel)(v, rows, panel); }

}  // namespace unmix::kernels
#endif
