// Matrix products in register tiles. Highway includes this file once for each instruction set.
#if defined(UNMIX_KERNELS_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef UNMIX_KERNELS_PRODUCTS_INL
#undef UNMIX_KERNELS_PRODUCTS_INL
#else
#define UNMIX_KERNELS_PRODUCTS_INL
#endif

#include <hwy/highway.h>

#include <array>

#include "kernels/groups.hpp"
#include "unmix/buffer.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, 64 / sizeof(T)>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
constexpr Index lanes = hn::MaxLanes(Tag<T>());

// Twelve sums and their operands fill the sixteen registers of AVX2.
constexpr int tile_rows = 4;
constexpr int tile_vectors = 3;

/// A matrix whose entry (r, c) is at `data[r * row_step + c * column_step]`.
template <class T>
struct Coefficients {
  const T* data;
  Index row_step;
  Index column_step;
};

/// out = left * right, or out += left * right, for `Rows` rows. `columns` is a multiple of `Vectors` vectors.
template <int Rows, int Vectors, bool Add, class T>
HWY_INLINE void multiply_rows(Coefficients<T> left, Index inner, const T* right, Index right_stride, Index columns,
                              T* out, Index out_stride) {
  const Tag<T> d;
  for (Index column = 0; column < columns; column += Vectors * lanes<T>) {
    std::array<std::array<Vector<T>, Vectors>, Rows> sums;
    for (int r = 0; r < Rows; ++r) {
      for (int v = 0; v < Vectors; ++v) {
        sums[r][v] = Add ? hn::LoadU(d, out + r * out_stride + column + v * lanes<T>) : hn::Zero(d);
      }
    }
    for (Index k = 0; k < inner; ++k) {
      std::array<Vector<T>, Vectors> x;
      for (int v = 0; v < Vectors; ++v) x[v] = hn::LoadU(d, right + k * right_stride + column + v * lanes<T>);
      for (int r = 0; r < Rows; ++r) {
        const auto weight = hn::Set(d, left.data[r * left.row_step + k * left.column_step]);
        for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(weight, x[v], sums[r][v]);
      }
    }
    for (int r = 0; r < Rows; ++r) {
      for (int v = 0; v < Vectors; ++v) hn::StoreU(sums[r][v], d, out + r * out_stride + column + v * lanes<T>);
    }
  }
}

/// Adds the products of `Rows` rows of `left` and `Columns` rows of `right`, each `Length` long and aligned, to a
/// matrix of vectors, `columns` wide. The lanes are left apart so that they are added only once, at the very end.
template <int Rows, int Columns, Index Length, class T>
HWY_INLINE void add_dot_products(const T* left, const T* right, T* out, Index columns) {
  const Tag<T> d;
  std::array<std::array<Vector<T>, Columns>, Rows> sums;
  for (auto& row : sums) {
    for (auto& sum : row) sum = hn::Zero(d);
  }
  for (Index t = 0; t < Length; t += lanes<T>) {
    std::array<Vector<T>, Columns> x;
    for (int c = 0; c < Columns; ++c) x[c] = hn::Load(d, right + c * Length + t);
    for (int r = 0; r < Rows; ++r) {
      const auto y = hn::Load(d, left + r * Length + t);
      for (int c = 0; c < Columns; ++c) sums[r][c] = hn::MulAdd(y, x[c], sums[r][c]);
    }
  }
  for (int r = 0; r < Rows; ++r) {
    for (int c = 0; c < Columns; ++c) {
      T* total = out + (r * columns + c) * lanes<T>;
      hn::Store(hn::Add(hn::Load(d, total), sums[r][c]), d, total);
    }
  }
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
