#include "kernels/frames.hpp"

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

void untangle(float* interleaved, Size n, const float* twiddles, float sign, float scale) {
  const auto mirrored = [](Complex z) HWY_ATTR { return conj({hn::Reverse(Tag(), z.re), hn::Reverse(Tag(), z.im)}); };
  for (Size k = 0; k < n / 2; k += width) {
    float* lower = interleaved + 2 * (k + 1);
    float* upper = interleaved + 2 * (n - k - width);
    Complex a;
    Complex b;
    hn::LoadInterleaved2(Tag(), lower, a.re, a.im);
    hn::LoadInterleaved2(Tag(), upper, b.re, b.im);
    b = mirrored(b);
    const Complex twiddle = load_complex(twiddles + k / tile_bins * complex_cell + k % tile_bins);
    const Complex odd = Complex{twiddle.re * all(scale), twiddle.im * all(sign * scale)} * (a - b);
    const Complex even = (a + b) * all(scale);
    a = even + odd;
    b = mirrored(even - odd);
    hn::StoreInterleaved2(a.re, a.im, Tag(), lower);
    hn::StoreInterleaved2(b.re, b.im, Tag(), upper);
  }
}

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
