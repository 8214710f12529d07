// Linear equations in each bin of a tile. Highway compiles this once for each target, hence the toggled guard.
#if defined(UNMIX_KERNELS_SOLVERS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef UNMIX_KERNELS_SOLVERS_INL
#undef UNMIX_KERNELS_SOLVERS_INL
#else
#define UNMIX_KERNELS_SOLVERS_INL
#endif

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE::lanes {

/// Swaps two rows, from column `first` on, in the lanes of `mask`.
HWY_INLINE void swap_rows(Matrix<float> matrix, Size a, Size b, Size first, Size end, hn::Mask<Tag> mask) {
  for (Size column = first; column < end; ++column) {
    const Complex upper = matrix(a, column);
    const Complex lower = matrix(b, column);
    matrix.set(a, column, choose(mask, lower, upper));
    matrix.set(b, column, choose(mask, upper, lower));
  }
}

/// Keeps a divisor away from zero without changing any that matters.
inline constexpr float tiny = 1e-30F;

/// Gaussian elimination with pivoting. Turns `right` into the solution, and leaves the pivots on `left`'s diagonal.
HWY_INLINE void solve_in_place(Matrix<float> left, Size size, Matrix<float> right, Size columns) {
  for (Size k = 0; k < size; ++k) {
    for (Size row = k + 1; row < size; ++row) {
      const auto larger = norm(left(row, k)) > norm(left(k, k));
      if (hn::AllFalse(Tag(), larger)) continue;
      swap_rows(left, k, row, k, size, larger);
      swap_rows(right, k, row, 0, columns, larger);
    }
    const Complex scale = conj(left(k, k)) * (all(1) / (norm(left(k, k)) + all(tiny)));
    for (Size j = k + 1; j < size; ++j) left.set(k, j, left(k, j) * scale);
    for (Size j = 0; j < columns; ++j) right.set(k, j, right(k, j) * scale);
    for (Size row = k + 1; row < size; ++row) {
      const Complex factor = left(row, k);
      for (Size j = k + 1; j < size; ++j) left.set(row, j, subtract_product(left(row, j), factor, left(k, j)));
      for (Size j = 0; j < columns; ++j) right.set(row, j, subtract_product(right(row, j), factor, right(k, j)));
    }
  }
  for (Size k = size - 1; k > 0; --k) {
    for (Size row = 0; row < k; ++row) {
      for (Size j = 0; j < columns; ++j) right.set(row, j, subtract_product(right(row, j), left(row, k), right(k, j)));
    }
  }
}

/// Takes the lower triangle of a positive definite A above rows B. Leaves Cholesky's factor L, with its diagonal
/// inverted, above B L^-H.
HWY_INLINE void factorise(Matrix<float> stack, Size size, Size rows) {
  for (Size j = 0; j < size; ++j) {
    const Real rounding = hn::MulAdd(stack(j, j).re, all(1e-6F), all(tiny));
    Real scale = all(0);
    in_groups<4>(rows - j, [&](Size first, auto count) HWY_ATTR {
      std::array<Complex, count> sums;
      sums.fill(complex_zero());
      for (Size k = 0; k < j; ++k) {
        for (int i = 0; i < count; ++i) sums[i] = add_correlation(sums[i], stack(j + first + i, k), stack(j, k));
      }
      if (first == 0) scale = all(1) / hn::Sqrt(hn::Max(stack(j, j).re - sums[0].re, rounding));
      for (int i = 0; i < count; ++i) stack.set(j + first + i, j, (stack(j + first + i, j) - sums[i]) * scale);
    });
    stack.set(j, j, {scale, all(0)});
  }
}

/// After `factorise`, turns the rows below into B A^-1.
HWY_INLINE void substitute_back(Matrix<float> stack, Size size, Size rows) {
  for (Size row = size; row < rows; ++row) {
    for (Size j = size - 1; j >= 0; --j) {
      const Complex known = stack(row, j) * stack(j, j).re;
      stack.set(row, j, known);
      for (Size k = 0; k < j; ++k) stack.set(row, k, subtract_product(stack(row, k), known, stack(j, k)));
    }
  }
}

}  // namespace unmix::kernels::HWY_NAMESPACE::lanes
HWY_AFTER_NAMESPACE();

#endif
