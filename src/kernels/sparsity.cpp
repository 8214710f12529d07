#include "kernels/sparsity.hpp"

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparsity.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {
using namespace lanes;

float student_score(float* interleaved, Size count) {
  // One logarithm for all: multiply the mantissas, and add up the exponents as they come.
  const hn::RebindToSigned<Tag> integers;
  auto exponents = hn::Zero(integers);
  Real product = all(1);
  for (Size at = 0; at < 2 * count; at += 2 * width) {
    Complex y;
    hn::LoadInterleaved2(Tag(), interleaved + at, y.re, y.im);
    const Real variance = norm(y) + all(1);
    y = y * (all(1) / variance);
    hn::StoreInterleaved2(y.re, y.im, Tag(), interleaved + at);
    const auto bits = hn::BitCast(integers, product * variance);
    exponents += hn::ShiftRight<23>(bits) - hn::Set(integers, 127);
    product = hn::Or(hn::BitCast(Tag(), hn::And(bits, hn::Set(integers, 0x7FFFFF))), all(1));
  }
  return total(hn::MulAdd(hn::ConvertTo(Tag(), exponents), all(0.69314718F), hn::Log(Tag(), product)));
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {

float student_score(float* interleaved, std::ptrdiff_t count) {
  return UNMIX_DISPATCH(student_score)(interleaved, count);
}

}  // namespace unmix::kernels
#endif
