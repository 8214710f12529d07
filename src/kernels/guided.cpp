#include "kernels/guided.hpp"

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/guided.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {
using namespace lanes;

namespace {

using Column = std::array<Complex, most_guided_channels>;
using Triangle = std::array<Column, most_guided_channels>;  // Only the lower one is used.

constexpr float least = 1e-12F;

// x^H P x, from the lower triangle of x x^H.
template <class Count>
HWY_INLINE Real quadratic_form(Matrix<const float> precision, const Triangle& outer, Count size) {
  Real diagonal = all(0);
  Complex below = complex_zero();
  for (Size i = 0; i < size; ++i) {
    diagonal = hn::MulAdd(precision(i, i).re, outer[i][i].re, diagonal);
    for (Size j = 0; j < i; ++j) {
      const Complex entry = precision(i, j);
      below = {hn::MulAdd(entry.re, outer[i][j].re, below.re), hn::MulAdd(entry.im, outer[i][j].im, below.im)};
    }
  }
  return hn::Max(hn::MulAdd(all(2), below.re + below.im, diagonal), hn::MulAdd(diagonal, all(1e-6F), all(least)));
}

// Turns x into S^-1 x by the factorisation L D L^H, which destroys S.
template <class Count>
HWY_INLINE void solve_positive(Triangle& s, Column& x, Count size) {
  for (Size j = 0; j < size; ++j) {
    const Real rounding = hn::MulAdd(s[j][j].im, all(1e-6F), all(least));
    const Real inverse = all(1) / hn::Max(s[j][j].re, rounding);
    for (Size i = size - 1; i > j; --i) {
      const Complex factor = s[i][j] * inverse;
      for (Size k = j + 1; k < i; ++k) s[i][k] = subtract_product(s[i][k], factor, conj(s[k][j]));
      s[i][i].re -= correlation(factor, s[i][j]).re;
      x[i] = subtract_product(x[i], factor, x[j]);
      s[i][j] = factor;
    }
    x[j] = x[j] * inverse;
  }
  for (Size i = size - 1; i > 0; --i) {
    for (Size j = 0; j < i; ++j) x[j] = subtract_product(x[j], conj(s[i][j]), x[i]);
  }
}

template <class Count>
HWY_INLINE void posteriors_at(Cells precisions, Cells spectra, const float* priors, MutableCells posteriors,
                              MutableCells variances, Size frame, Size lane, Count size) {
  constexpr float stray = 0.02F;  // Of the whole, so that no source is ruled out at any point.
  const Size at = frame * tile_bins + lane;
  const Matrix x(spectra, lane);
  Triangle outer;
  for (Size i = 0; i < size; ++i) {
    for (Size j = 0; j <= i; ++j) outer[i][j] = correlation(x(i, frame), x(j, frame));
  }
  Real nearest = all(1e30F);
  for (Size n = 0; n < posteriors.rows; ++n) {
    store(all(0), posteriors.row(n) + at);
    store(all(0), variances.row(n) + at);
    if (priors[n] == 0) continue;
    const Real power = quadratic_form(Matrix(precisions.some_rows(n * size, size), lane), outer, size);
    store(power, variances.row(n) + at);
    nearest = hn::Min(nearest, power);
  }
  Real sum = all(least);
  Real whole = all(0);
  for (Size n = 0; n < posteriors.rows; ++n) {
    if (priors[n] == 0) continue;
    const Real power = load(variances.row(n) + at);
    const Real closeness = hn::Max(nearest / power, all(1e-3F));
    Real likelihood = all(priors[n]);
    for (Size i = 0; i < size; ++i) likelihood *= closeness;
    likelihood = hn::Max(likelihood, all(least));
    store(likelihood, posteriors.row(n) + at);
    sum += likelihood;
    whole = hn::MulAdd(likelihood, power, whole);
  }
  const Real scale = all(1) / sum;
  for (Size n = 0; n < posteriors.rows; ++n) {
    if (priors[n] == 0) continue;
    const Real share = load(posteriors.row(n) + at) * scale;
    store(share, posteriors.row(n) + at);
    const Real power = hn::MulAdd(share * share, load(variances.row(n) + at), whole * scale * all(stray));
    store(power * all(1 / static_cast<float>(size)), variances.row(n) + at);
  }
}

template <class Count>
HWY_INLINE Column solved_at(Cells covariances, Cells noise, Cells variances, const float* priors, Cells spectra,
                            Size frame, Size lane, Count size) {
  Triangle sum;
  Column x;
  for (Size i = 0; i < size; ++i) {
    x[i] = Matrix(spectra, lane)(i, frame);
    for (Size j = 0; j <= i; ++j) sum[i][j] = Matrix(noise, lane)(i, j);
  }
  for (Size n = 0; n < variances.rows; ++n) {
    if (priors[n] == 0) continue;
    const Matrix r(covariances.some_rows(n * size, size), lane);
    const Real variance = load(variances.row(n) + frame * tile_bins + lane);
    for (Size i = 0; i < size; ++i) {
      for (Size j = 0; j <= i; ++j) sum[i][j] = add_scaled(sum[i][j], r(i, j), variance);
    }
  }
  for (Size i = 0; i < size; ++i) sum[i][i].im = sum[i][i].re;  // Kept there to judge the rounding by.
  solve_positive(sum, x, size);
  return x;
}

}  // namespace

void angular_posteriors(Cells precisions, Cells spectra, const float* priors, MutableCells posteriors,
                        MutableCells variances) {
  constant_if_small<4>(spectra.rows, [&](auto size) HWY_ATTR {
    for (Size frame = 0; frame < spectra.columns; ++frame) {
      for (Size lane = 0; lane < tile_bins; lane += width)
        posteriors_at(precisions, spectra, priors + frame * posteriors.rows, posteriors, variances, frame, lane, size);
    }
  });
}

void add_posteriors(Cells likelihoods, const float* priors, const float* weights, MutableCells sums) {
  for (Size frame = 0; frame < likelihoods.columns; ++frame, priors += likelihoods.rows) {
    for (Size at = frame * tile_bins; at < (frame + 1) * tile_bins; at += width) {
      Real sum = all(least);
      for (Size n = 0; n < likelihoods.rows; ++n) sum = hn::MulAdd(load(likelihoods.row(n) + at), all(priors[n]), sum);
      const Real scale = load(weights + at) / sum;
      for (Size n = 0; n < likelihoods.rows; ++n)
        store(hn::MulAdd(load(likelihoods.row(n) + at) * all(priors[n]), scale, load(sums.row(n) + at)),
              sums.row(n) + at);
    }
  }
}

void wiener_filter(Cells covariances, Cells noise, Cells paths, Cells variances, const float* priors, Cells spectra,
                   MutableCells outputs) {
  const Size each = paths.rows / variances.rows;
  constant_if_small<4>(spectra.rows, [&](auto size) HWY_ATTR {
    for (Size frame = 0; frame < spectra.columns; ++frame) {
      const float* active = priors + frame * variances.rows;
      for (Size lane = 0; lane < tile_bins; lane += width) {
        const Column solved = solved_at(covariances, noise, variances, active, spectra, frame, lane, size);
        for (Size n = 0; n < variances.rows; ++n) {
          for (Size row = n * each; row < (n + 1) * each; ++row) {
            Complex sum = complex_zero();
            for (Size i = 0; active[n] != 0 && i < size; ++i)
              sum = add_product(sum, Matrix(paths, lane)(row, i), solved[i]);
            Matrix(outputs, lane).set(row, frame, sum * load(variances.row(n) + frame * tile_bins + lane));
          }
        }
      }
    }
  });
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {

void angular_posteriors(Cells precisions, Cells spectra, const float* priors, MutableCells posteriors,
                        MutableCells variances) {
  UNMIX_DISPATCH(angular_posteriors)(precisions, spectra, priors, posteriors, variances);
}
void add_posteriors(Cells likelihoods, const float* priors, const float* weights, MutableCells sums) {
  UNMIX_DISPATCH(add_posteriors)(likelihoods, priors, weights, sums);
}
void wiener_filter(Cells covariances, Cells noise, Cells paths, Cells variances, const float* priors, Cells spectra,
                   MutableCells outputs) {
  UNMIX_DISPATCH(wiener_filter)(covariances, noise, paths, variances, priors, spectra, outputs);
}

}  // namespace unmix::kernels
#endif
