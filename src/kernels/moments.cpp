#include "kernels/moments.hpp"

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/moments.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

Moments moments(const float* samples, std::ptrdiff_t count) {
  const hn::ScalableTag<float> floats;
  const hn::ScalableTag<double> doubles;
  const hn::Rebind<float, decltype(doubles)> narrow;
  constexpr std::ptrdiff_t chains = 4;  // Independent sums hide the latency of each addition.
  constexpr std::ptrdiff_t width = hn::MaxLanes(decltype(doubles)());
  constexpr std::ptrdiff_t float_width = hn::MaxLanes(decltype(floats)());

  Moments result;
  auto lowest = hn::Set(floats, result.lowest);
  auto highest = hn::Set(floats, result.highest);
  hn::Vec<decltype(doubles)> sums[chains];
  hn::Vec<decltype(doubles)> squares[chains];
  for (int chain = 0; chain < chains; ++chain) sums[chain] = squares[chain] = hn::Zero(doubles);
  std::ptrdiff_t i = 0;
  for (; i + chains * width <= count; i += chains * width) {
    for (std::ptrdiff_t lane = 0; lane < chains * width; lane += float_width) {
      const auto value = hn::LoadU(floats, samples + i + lane);
      lowest = hn::Min(lowest, value);
      highest = hn::Max(highest, value);
    }
    for (int chain = 0; chain < chains; ++chain) {
      const auto value = hn::PromoteTo(doubles, hn::LoadU(narrow, samples + i + chain * width));
      sums[chain] += value;
      squares[chain] = hn::MulAdd(value, value, squares[chain]);
    }
  }
  result.sum = hn::GetLane(hn::SumOfLanes(doubles, sums[0] + sums[1] + sums[2] + sums[3]));
  result.squares = hn::GetLane(hn::SumOfLanes(doubles, squares[0] + squares[1] + squares[2] + squares[3]));
  result.lowest = hn::GetLane(hn::MinOfLanes(floats, lowest));
  result.highest = hn::GetLane(hn::MaxOfLanes(floats, highest));
  for (; i < count; ++i) result.add({samples[i], double{samples[i]} * samples[i], samples[i], samples[i]});
  return result;
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {

Moments moments(const float* samples, std::ptrdiff_t count) { return UNMIX_DISPATCH(moments)(samples, count); }

}  // namespace unmix::kernels
#endif
