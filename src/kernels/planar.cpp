#include "kernels/planar.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/planar.cpp"
#include <hwy/foreach_target.h>
// Highway needs these after foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "kernels/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {
namespace {

/// Frames that are worked on at once: whole tiles at any vector length, and in the first cache at 16 channels.
template <class T>
constexpr Index block = 768 / sizeof(T);

/// Copies a block of `in - offset`, padded with zeros, to aligned rows.
template <class T>
HWY_INLINE void load_block(const Planar& in, Index first, const float* offset, T* HWY_RESTRICT out) {
  const Index count = std::min(block<T>, in.frames - first);
  for (int channel = 0; channel < in.channels; ++channel, out += block<T>) {
    const float* from = in.data + channel * in.stride + first;
    const T centre = offset[channel];
    if (count == block<T>) {
      for (Index t = 0; t < block<T>; ++t) out[t] = from[t] - centre;
    } else {
      for (Index t = 0; t < block<T>; ++t) out[t] = t < count ? from[t] - centre : 0;
    }
  }
}

template <class T>
void add_lanes(const Buffer<T>& vectors, double* totals) {
  for (auto vector = vectors.begin(); vector != vectors.end(); vector += lanes<T>) {
    *totals++ = std::accumulate(vector, vector + lanes<T>, 0.0);
  }
}

template <class T>
HWY_INLINE void add_to(T* total, Vector<T> part) {
  hn::Store(hn::Add(hn::Load(Tag<T>(), total), part), Tag<T>(), total);
}

void map_block(const float* matrix, int rows, int channels, const float* in, float* out, Index out_stride) {
  in_groups<tile_rows>(rows, [&](Index row, auto size) HWY_ATTR {
    multiply_rows<size, tile_vectors, false, float>({matrix + row * channels, channels, 1}, channels, in, block<float>,
                                                    block<float>, out + row * out_stride, out_stride);
  });
}

/// Adds left * right' to a matrix of vectors. If the two are the same, only the lower triangle is complete.
template <class T>
void correlate_block(const T* left, int rows, const T* right, int columns, T* out) {
  in_groups<tile_rows>(rows, [&](Index row, auto height) HWY_ATTR {
    in_groups<tile_vectors>(left == right ? row + height : columns, [&](Index column, auto width) HWY_ATTR {
      add_dot_products<height, width, block<T>>(left + row * block<T>, right + column * block<T>,
                                                out + (row * columns + column) * lanes<T>, columns);
    });
  });
}

/// A minimax rational approximation on [-7, 7].
HWY_INLINE Vector<float> rational_tanh(Vector<float> y) {
  const Tag<float> d;
  const auto x = hn::Min(hn::Max(y, hn::Set(d, -7.0F)), hn::Set(d, 7.0F));
  const auto u = hn::Mul(x, x);
  auto above = hn::MulAdd(u, hn::Set(d, 3.99596846e-06F), hn::Set(d, 0.00229311352F));
  above = hn::MulAdd(u, above, hn::Set(d, 0.123220848F));
  above = hn::MulAdd(u, above, hn::Set(d, 0.999998969F));
  auto below = hn::MulAdd(u, hn::Set(d, 0.000143986937F), hn::Set(d, 0.0211517353F));
  below = hn::MulAdd(u, below, hn::Set(d, 0.456546452F));
  below = hn::MulAdd(u, below, hn::Set(d, 1.0F));
  return hn::Div(hn::Mul(x, above), below);
}

// Each of these replaces a row y by g(y), and returns the sum of g'(y) - g'(0), to which padding adds nothing.

HWY_INLINE Vector<float> apply_tanh(float* row) {
  const Tag<float> d;
  auto slope = hn::Zero(d);
  for (Index t = 0; t < block<float>; t += lanes<float>) {
    const auto g = rational_tanh(hn::Load(d, row + t));
    slope = hn::NegMulAdd(g, g, slope);
    hn::Store(g, d, row + t);
  }
  return slope;
}

/// Also adds up log cosh y = |y| - log(1 + |tanh y|), where one logarithm serves a product of many terms.
HWY_INLINE Vector<float> apply_tanh(float* row, double& logcosh) {
  const Tag<float> d;
  constexpr Index run = std::min(block<float>, 96 * lanes<float>);  // 2^96 fits in a float.
  auto slope = hn::Zero(d);
  for (Index first = 0; first < block<float>; first += run) {
    auto magnitudes = hn::Zero(d);
    auto product = hn::Set(d, 1.0F);
    for (Index t = first; t < first + run; t += lanes<float>) {
      const auto y = hn::Load(d, row + t);
      const auto g = rational_tanh(y);
      magnitudes = hn::Add(magnitudes, hn::Abs(y));
      product = hn::MulAdd(product, hn::Abs(g), product);
      slope = hn::NegMulAdd(g, g, slope);
      hn::Store(g, d, row + t);
    }
    logcosh += hn::GetLane(hn::SumOfLanes(d, hn::Sub(magnitudes, hn::Log(d, product))));
  }
  return slope;
}

HWY_INLINE Vector<float> apply_gauss(float* row) {
  const Tag<float> d;
  auto slope = hn::Zero(d);
  for (Index t = 0; t < block<float>; t += lanes<float>) {
    const auto y = hn::Load(d, row + t);
    // The limit keeps slow denormal numbers out of the sums.
    const auto bell = hn::Exp(d, hn::Max(hn::Mul(hn::Mul(y, y), hn::Set(d, -0.5F)), hn::Set(d, -30.0F)));
    const auto g = hn::Mul(y, bell);
    slope = hn::Add(slope, hn::NegMulAdd(y, g, hn::Sub(bell, hn::Set(d, 1.0F))));
    hn::Store(g, d, row + t);
  }
  return slope;
}

HWY_INLINE Vector<float> apply_cube(float* row) {
  const Tag<float> d;
  auto power = hn::Zero(d);
  for (Index t = 0; t < block<float>; t += lanes<float>) {
    const auto y = hn::Load(d, row + t);
    const auto squared = hn::Mul(y, y);
    power = hn::Add(power, squared);
    hn::Store(hn::Mul(y, squared), d, row + t);
  }
  return hn::Mul(power, hn::Set(d, 3.0F));
}

}  // namespace

void sum_moments(const Planar& in, const float* offset, double* sums, double* products) {
  const Tag<double> d;
  const Index channels = in.channels;
  Buffer<double> x(channels * block<double>);
  Buffer<double> sum_lanes(channels * lanes<double>, 0.0);
  Buffer<double> product_lanes(channels * channels * lanes<double>, 0.0);
  for (Index first = 0; first < in.frames; first += block<double>) {
    load_block(in, first, offset, x.data());
    for (Index channel = 0; channel < channels; ++channel) {
      const double* row = &x[channel * block<double>];
      auto sum = hn::Zero(d);
      for (Index t = 0; t < block<double>; t += 2 * lanes<double>) {
        sum = hn::Add(sum, hn::Add(hn::Load(d, row + t), hn::Load(d, row + t + lanes<double>)));
      }
      add_to(&sum_lanes[channel * lanes<double>], sum);
    }
    correlate_block(x.data(), in.channels, x.data(), in.channels, product_lanes.data());
  }
  add_lanes(sum_lanes, sums);
  add_lanes(product_lanes, products);
  for (Index row = 0; row < channels; ++row) {
    for (Index column = 0; column < row; ++column)
      products[column * channels + row] = products[row * channels + column];
  }
}

void linear_map(const Planar& in, const float* offset, const float* matrix, int rows, float* out, Index out_stride) {
  Buffer<float> x(in.channels * block<float>);
  for (Index first = 0; first < in.frames; first += block<float>) {
    load_block(in, first, offset, x.data());
    if (first + block<float> <= in.frames) {
      map_block(matrix, rows, in.channels, x.data(), out + first, out_stride);
      continue;
    }
    Buffer<float> y(rows * block<float>);
    map_block(matrix, rows, in.channels, x.data(), y.data(), block<float>);
    for (int row = 0; row < rows; ++row) {
      std::copy_n(&y[row * block<float>], in.frames - first, out + row * out_stride + first);
    }
  }
}

void sum_contrast(const Planar& in, const float* offset, const float* matrix, int rows, Nonlinearity nonlinearity,
                  const ContrastSums& sums) {
  Buffer<float> x(in.channels * block<float>);
  Buffer<float> y(rows * block<float>);
  Buffer<float> slope_lanes(rows * lanes<float>, 0.0F);
  Buffer<float> correlation_lanes(rows * lanes<float> * in.channels, 0.0F);
  if (sums.logcosh != nullptr) std::fill_n(sums.logcosh, rows, 0.0);
  const auto apply = [&](int row) HWY_ATTR {
    float* outputs = &y[row * block<float>];
    if (nonlinearity == Nonlinearity::gauss) return apply_gauss(outputs);
    if (nonlinearity == Nonlinearity::cube) return apply_cube(outputs);
    return sums.logcosh != nullptr ? apply_tanh(outputs, sums.logcosh[row]) : apply_tanh(outputs);
  };
  for (Index first = 0; first < in.frames; first += block<float>) {
    load_block(in, first, offset, x.data());
    map_block(matrix, rows, in.channels, x.data(), y.data(), block<float>);
    for (int row = 0; row < rows; ++row) add_to(&slope_lanes[row * lanes<float>], apply(row));
    correlate_block(y.data(), rows, x.data(), in.channels, correlation_lanes.data());
  }
  add_lanes(correlation_lanes, sums.correlations);
  add_lanes(slope_lanes, sums.slopes);
  const double slope_at_zero = nonlinearity == Nonlinearity::cube ? 0 : 1;
  for (int row = 0; row < rows; ++row) sums.slopes[row] += slope_at_zero * static_cast<double>(in.frames);
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {

void sum_moments(const Planar& in, const float* offset, double* sums, double* products) {
  UNMIX_DISPATCH(sum_moments)(in, offset, sums, products);
}

void linear_map(const Planar& in, const float* offset, const float* matrix, int rows, float* out, Index out_stride) {
  UNMIX_DISPATCH(linear_map)(in, offset, matrix, rows, out, out_stride);
}

void sum_contrast(const Planar& in, const float* offset, const float* matrix, int rows, Nonlinearity nonlinearity,
                  const ContrastSums& sums) {
  UNMIX_DISPATCH(sum_contrast)(in, offset, matrix, rows, nonlinearity, sums);
}

}  // namespace unmix::kernels
#endif
