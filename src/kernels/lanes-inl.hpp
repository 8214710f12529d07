// Complex arithmetic across the bins of a tile. Highway compiles this once for each target, hence the toggled guard.
#if defined(UNMIX_KERNELS_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef UNMIX_KERNELS_LANES_INL
#undef UNMIX_KERNELS_LANES_INL
#else
#define UNMIX_KERNELS_LANES_INL
#endif

#include <hwy/highway.h>

#include <array>

#include "kernels/groups.hpp"
#include "kernels/tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE::lanes {

namespace hn = hwy::HWY_NAMESPACE;
using Size = std::ptrdiff_t;
using Tag = hn::CappedTag<float, tile_bins>;
using Real = hn::Vec<Tag>;
inline constexpr Size width = hn::MaxLanes(Tag());

struct Complex {
  Real re, im;
};

HWY_INLINE Real all(float value) { return hn::Set(Tag(), value); }
HWY_INLINE Complex complex_zero() { return {all(0), all(0)}; }
HWY_INLINE Real load(const float* cell) { return hn::Load(Tag(), cell); }
/// For a value that is used twice. GCC would load it again for each use, and loads are as scarce as multiplications.
HWY_INLINE Real load_once(const float* cell) {
  Real value = load(cell);
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  asm("" : "+v"(value.raw));
#endif
  return value;
}
HWY_INLINE Complex load_complex(const float* cell) { return {load_once(cell), load_once(cell + tile_bins)}; }
HWY_INLINE void store(Real value, float* cell) { hn::Store(value, Tag(), cell); }
HWY_INLINE void store(Complex value, float* cell) {
  store(value.re, cell);
  store(value.im, cell + tile_bins);
}
HWY_INLINE float total(Real value) { return hn::GetLane(hn::SumOfLanes(Tag(), value)); }

HWY_INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
HWY_INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
HWY_INLINE Complex operator*(Complex a, Real b) { return {a.re * b, a.im * b}; }
HWY_INLINE Complex operator*(Complex a, Complex b) {
  return {hn::NegMulAdd(a.im, b.im, a.re * b.re), hn::MulAdd(a.im, b.re, a.re * b.im)};
}
HWY_INLINE Complex conj(Complex a) { return {a.re, hn::Neg(a.im)}; }
HWY_INLINE Real norm(Complex a) { return hn::MulAdd(a.im, a.im, a.re * a.re); }

/// a conj(b)
HWY_INLINE Complex correlation(Complex a, Complex b) {
  return {hn::MulAdd(a.im, b.im, a.re * b.re), hn::NegMulAdd(a.re, b.im, a.im * b.re)};
}
/// sum + a b
HWY_INLINE Complex add_product(Complex sum, Complex a, Complex b) {
  return {hn::NegMulAdd(a.im, b.im, hn::MulAdd(a.re, b.re, sum.re)),
          hn::MulAdd(a.im, b.re, hn::MulAdd(a.re, b.im, sum.im))};
}
/// sum - a b
HWY_INLINE Complex subtract_product(Complex sum, Complex a, Complex b) {
  return {hn::MulAdd(a.im, b.im, hn::NegMulAdd(a.re, b.re, sum.re)),
          hn::NegMulAdd(a.im, b.re, hn::NegMulAdd(a.re, b.im, sum.im))};
}
/// sum + a conj(b)
HWY_INLINE Complex add_correlation(Complex sum, Complex a, Complex b) {
  return {hn::MulAdd(a.im, b.im, hn::MulAdd(a.re, b.re, sum.re)),
          hn::NegMulAdd(a.re, b.im, hn::MulAdd(a.im, b.re, sum.im))};
}
/// sum + a b, for a real b
HWY_INLINE Complex add_scaled(Complex sum, Complex a, Real b) {
  return {hn::MulAdd(a.re, b, sum.re), hn::MulAdd(a.im, b, sum.im)};
}

/// One vector's worth of a matrix of complex cells.
template <class Float>
struct Matrix {
  Matrix(BasicCells<Float> cells, Size lane) : data(cells.data + lane), stride(cells.row_stride) {}
  HWY_INLINE Complex operator()(Size row, Size column) const {
    return load_complex(data + row * stride + column * complex_cell);
  }
  HWY_INLINE void set(Size row, Size column, Complex value) const {
    store(value, data + row * stride + column * complex_cell);
  }
  Float* data;
  Size stride;
};

HWY_INLINE Complex choose(hn::Mask<Tag> first, Complex a, Complex b) {
  return {hn::IfThenElse(first, a.re, b.re), hn::IfThenElse(first, a.im, b.im)};
}

/// Calls `use(row, column, lane, entry)` on each entry of the product of `a` and `b`.
template <class Use>
HWY_INLINE void for_product(Cells a, Cells b, const Use& use) {
  constant_if_small<4>(a.columns, [&](auto inner) HWY_ATTR {
    in_groups<4>(a.rows, [=](Size first, auto rows) HWY_ATTR {
      for (Size column = 0; column < b.columns; ++column) {
        for (Size lane = 0; lane < tile_bins; lane += width) {
          const Matrix left(a.some_rows(first, rows), lane);
          const Matrix right(b, lane);
          std::array<Complex, rows> sums;
          for (int i = 0; i < rows; ++i) sums[i] = left(i, 0) * right(0, column);
          for (Size k = 1; k < inner; ++k) {
            for (int i = 0; i < rows; ++i) sums[i] = add_product(sums[i], left(i, k), right(k, column));
          }
          for (int i = 0; i < rows; ++i) use(first + i, column, lane, sums[i]);
        }
      }
    });
  });
}

}  // namespace unmix::kernels::HWY_NAMESPACE::lanes
HWY_AFTER_NAMESPACE();

#endif
