#include "kernels/interpolate.hpp"

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/interpolate.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {
using namespace lanes;

void interpolate_run(const float* in, const float* first, const float* last, float* out) {
  constexpr Size vectors = interpolation_run / width;
  Real early[vectors];
  Real late[vectors];
  for (Size v = 0; v < vectors; ++v) early[v] = late[v] = all(0);
  for (Size tap = 0; tap < interpolation_taps; ++tap) {
    for (Size v = 0; v < vectors; ++v) {
      const Real samples = hn::LoadU(Tag(), in + v * width + tap);
      early[v] = hn::MulAdd(samples, all(first[tap]), early[v]);
      late[v] = hn::MulAdd(samples, all(last[tap]), late[v]);
    }
  }
  for (Size v = 0; v < vectors; ++v) {
    const Real progress = hn::Iota(Tag(), static_cast<float>(v * width)) * all(1.0F / interpolation_run);
    hn::StoreU(hn::MulAdd(late[v] - early[v], progress, early[v]), Tag(), out + v * width);
  }
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {

void interpolate_run(const float* in, const float* first, const float* last, float* out) {
  UNMIX_DISPATCH(interpolate_run)(in, first, last, out);
}

}  // namespace unmix::kernels
#endif
