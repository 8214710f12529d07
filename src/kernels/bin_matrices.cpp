#include "kernels/bin_matrices.hpp"

#include <algorithm>
#include <array>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bin_matrices.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "kernels/solvers-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {
using namespace lanes;

void matrix_product(Cells a, Cells b, MutableCells out) {
  for_product(a, b, [out](Size row, Size column, Size lane, Complex entry) HWY_ATTR {
    Matrix(out, lane).set(row, column, entry);
  });
}

void adjoint_product(Cells a, Cells b, float scale, MutableCells out) {
  constexpr Size columns_in_cache = 16;
  for (Size begin = 0; begin < a.columns; begin += columns_in_cache) {
    const Size end = std::min(a.columns, begin + columns_in_cache);
    const Real factor = all(end == a.columns ? scale : 1);
    in_groups<4>(a.rows, [=](Size first, auto rows) HWY_ATTR {
      for (Size column = 0; column < b.rows; ++column) {
        for (Size lane = 0; lane < tile_bins; lane += width) {
          const Matrix result(out.some_rows(first, rows), lane);
          std::array<Complex, rows> sums;
          for (int i = 0; i < rows; ++i) sums[i] = begin == 0 ? complex_zero() : result(i, column);
          for (Size k = begin; k < end; ++k) {
            const Complex right = Matrix(b, lane)(column, k);
            for (int i = 0; i < rows; ++i) sums[i] = add_correlation(sums[i], Matrix(a, lane)(first + i, k), right);
          }
          for (int i = 0; i < rows; ++i) result.set(i, column, sums[i] * factor);
        }
      }
    });
  }
}

void solve(MutableCells left, MutableCells right, float* log_determinant) {
  for (Size lane = 0; lane < tile_bins; lane += width) {
    const Matrix pivots(left, lane);
    solve_in_place(pivots, left.rows, Matrix(right, lane), right.columns);
    Real sum = all(0);
    for (Size k = 0; k < left.rows; ++k) sum += hn::Log(Tag(), norm(pivots(k, k)) + all(tiny));
    store(sum, log_determinant + lane);
  }
}

void divide_by_positive(MutableCells stack) {
  for (Size lane = 0; lane < tile_bins; lane += width) {
    factorise(Matrix(stack, lane), stack.columns, stack.rows);
    substitute_back(Matrix(stack, lane), stack.columns, stack.rows);
  }
}

// One Jacobi rotation, which clears entry (p, q) and puts the larger eigenvalue of the pair at p. Returns what it
// cleared, squared and relative to the diagonal.
HWY_INLINE Real rotate(Matrix<float> matrix, Matrix<float> vectors, Size size, Size p, Size q) {
  const Real upper = matrix(p, p).re;
  const Real lower = matrix(q, q).re;
  const Real unit = all(1) / (hn::Abs(upper) + hn::Abs(lower) + all(tiny));
  const Complex coupling = matrix(p, q) * unit;
  const Real gap = (upper - lower) * unit * all(0.5F);
  const Real radius = hn::Sqrt(hn::MulAdd(gap, gap, norm(coupling)));
  const Real along = hn::Abs(gap) + radius + all(1e-15F);
  const Real scale = all(1) / hn::Sqrt(hn::MulAdd(along, along, norm(coupling)));
  const auto in_order = gap >= all(0);
  const Complex keep{along * scale, all(0)};
  const Complex c = choose(in_order, keep, conj(coupling) * scale);
  const Complex s = choose(in_order, coupling * scale, keep);
  for (const Matrix<float>& rows : {matrix, vectors}) {
    for (Size j = 0; j < size; ++j) {
      const Complex x = rows(p, j);
      const Complex y = rows(q, j);
      rows.set(p, j, add_product(c * x, s, y));
      rows.set(q, j, subtract_product(conj(c) * y, conj(s), x));
    }
  }
  for (Size j = 0; j < size; ++j) {
    matrix.set(j, p, conj(matrix(p, j)));
    matrix.set(j, q, conj(matrix(q, j)));
  }
  const Real shift = norm(coupling) / (along * unit);
  matrix.set(p, p, {hn::Max(upper, lower) + shift, all(0)});
  matrix.set(q, q, {hn::Min(upper, lower) - shift, all(0)});
  matrix.set(p, q, complex_zero());
  matrix.set(q, p, complex_zero());
  return norm(coupling) + hn::IfThenZeroElse(in_order, gap * gap);
}

void diagonalise(MutableCells hermitian, MutableCells vectors) {
  constexpr int most_sweeps = 12;
  const Size size = hermitian.rows;
  for (Size lane = 0; lane < tile_bins; lane += width) {
    const Matrix rows(vectors, lane);
    for (Size i = 0; i < size * size; ++i) rows.set(i / size, i % size, {all(i / size == i % size ? 1 : 0), all(0)});
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      Real cleared = all(0);
      for (Size p = 0; p < size; ++p) {
        for (Size q = p + 1; q < size; ++q) cleared += rotate(Matrix(hermitian, lane), rows, size, p, q);
      }
      if (total(cleared) < 1e-6F) break;
    }
  }
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {

void matrix_product(Cells a, Cells b, MutableCells out) { UNMIX_DISPATCH(matrix_product)(a, b, out); }
void adjoint_product(Cells a, Cells b, float scale, MutableCells out) {
  UNMIX_DISPATCH(adjoint_product)(a, b, scale, out);
}
void solve(MutableCells left, MutableCells right, float* log_determinant) {
  UNMIX_DISPATCH(solve)(left, right, log_determinant);
}
void divide_by_positive(MutableCells stack) { UNMIX_DISPATCH(divide_by_positive)(stack); }
void diagonalise(MutableCells hermitian, MutableCells vectors) { UNMIX_DISPATCH(diagonalise)(hermitian, vectors); }

}  // namespace unmix::kernels
#endif
