#include "kernels/frames.hpp"

#include <complex>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/frames.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {
using namespace lanes;

void multiply(const float* samples, const float* window, Size count, float* out) {
  for (Size i = 0; i < count; i += width) {
    hn::StoreU(hn::LoadU(Tag(), samples + i) * hn::LoadU(Tag(), window + i), Tag(), out + i);
  }
}

void multiply_add(const float* samples, const float* window, Size count, float* sum) {
  for (Size i = 0; i < count; i += width) {
    const Real before = hn::LoadU(Tag(), sum + i);
    hn::StoreU(hn::MulAdd(hn::LoadU(Tag(), samples + i), hn::LoadU(Tag(), window + i), before), Tag(), sum + i);
  }
}

void split_into_cells(const float* interleaved, Size tiles, Size stride, float* cells) {
  for (Size tile = 0; tile < tiles; ++tile) {
    for (Size lane = 0; lane < tile_bins; lane += width) {
      Complex value;
      hn::LoadInterleaved2(Tag(), interleaved + tile * complex_cell + 2 * lane, value.re, value.im);
      store(value, cells + tile * stride + lane);
    }
  }
}

void join_from_cells(const float* cells, Size tiles, Size stride, float* interleaved) {
  for (Size tile = 0; tile < tiles; ++tile) {
    for (Size lane = 0; lane < tile_bins; lane += width) {
      const Complex value = load_complex(cells + tile * stride + lane);
      hn::StoreInterleaved2(value.re, value.im, Tag(), interleaved + tile * complex_cell + 2 * lane);
    }
  }
}

#if HWY_TARGET == HWY_SCALAR
void untangle(float* interleaved, Size n, const float* twiddles, float sign, float scale) {
  auto* z = reinterpret_cast<std::complex<float>*>(interleaved);
  for (Size k = 1; k <= n / 2; ++k) {
    const std::complex<float> even = z[k] + std::conj(z[n - k]);
    const std::complex<float> odd =
        (z[k] - std::conj(z[n - k])) * std::complex<float>(twiddles[2 * k - 2], sign * twiddles[2 * k - 1]);
    z[k] = scale * (even + odd);
    z[n - k] = scale * std::conj(even - odd);
  }
}
#else
// Real and imaginary parts stay side by side: parting them would take more shuffles than there is arithmetic.
void untangle(float* interleaved, Size n, const float* twiddles, float sign, float scale) {
  const Tag d;
  const hn::Repartition<double, Tag> pairs;
  const auto mirrored = [&](Real z) HWY_ATTR { return hn::BitCast(d, hn::Reverse(pairs, hn::BitCast(pairs, z))); };
  const Real conjugate = hn::OddEven(all(-1), all(1));
  const Real times_i = conjugate * all(-sign);
  for (Size at = 0; at < n; at += width) {
    float* lower = interleaved + 2 + at;
    float* upper = interleaved + 2 * n - at - width;
    const Real a = hn::LoadU(d, lower) * all(scale);
    const Real b = mirrored(hn::LoadU(d, upper));
    const Real even = hn::MulAdd(b, conjugate * all(scale), a);
    const Real difference = hn::NegMulAdd(b, conjugate * all(scale), a);
    const Real twiddle = load(twiddles + at);
    const Real odd =
        hn::MulAdd(hn::DupEven(twiddle), difference, hn::DupOdd(twiddle) * times_i * hn::Reverse2(d, difference));
    hn::StoreU(even + odd, d, lower);
    hn::StoreU(mirrored((even - odd) * conjugate), d, upper);
  }
}
#endif

void add_products(const float* a, const float* b, Size cells, float* sum) {
  for (Size cell = 0; cell < cells * complex_cell; cell += complex_cell) {
    for (Size i = cell; i < cell + tile_bins; i += width) {
      store(add_product(load_complex(sum + i), load_complex(a + i), load_complex(b + i)), sum + i);
    }
  }
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {

void multiply(const float* samples, const float* window, std::ptrdiff_t count, float* out) {
  UNMIX_DISPATCH(multiply)(samples, window, count, out);
}
void multiply_add(const float* samples, const float* window, std::ptrdiff_t count, float* sum) {
  UNMIX_DISPATCH(multiply_add)(samples, window, count, sum);
}
void split_into_cells(const float* interleaved, std::ptrdiff_t tiles, std::ptrdiff_t stride, float* cells) {
  UNMIX_DISPATCH(split_into_cells)(interleaved, tiles, stride, cells);
}
void join_from_cells(const float* cells, std::ptrdiff_t tiles, std::ptrdiff_t stride, float* interleaved) {
  UNMIX_DISPATCH(join_from_cells)(cells, tiles, stride, interleaved);
}
void untangle(float* interleaved, std::ptrdiff_t n, const float* twiddles, float sign, float scale) {
  UNMIX_DISPATCH(untangle)(interleaved, n, twiddles, sign, scale);
}
void add_products(const float* a, const float* b, std::ptrdiff_t cells, float* sum) {
  UNMIX_DISPATCH(add_products)(a, b, cells, sum);
}

}  // namespace unmix::kernels
#endif
