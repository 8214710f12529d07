#pragma once

#include <Eigen/Core>
#include <vector>

#include "core/range.hpp"

namespace unmix {

/// The value that `share` of the others lie below, or 0 if there are none.
template <class Values>
auto quantile(const Values& values, double share) {
  using Value = std::decay_t<decltype(*values.begin())>;
  if (values.size() == 0) return Value();
  std::vector<Value> sorted(values.begin(), values.end());
  const auto place = sorted.begin() + static_cast<Index>(share * static_cast<double>(sorted.size() - 1));
  std::ranges::nth_element(sorted, place);
  return *place;
}

/// Of an even number of values, the lower middle one.
auto median(const auto& values) { return quantile(values, 0.5); }

/// Each value's mean with those up to `reach` away.
template <class Derived>
Eigen::ArrayX<typename Derived::Scalar> moving_mean(const Eigen::DenseBase<Derived>& unevaluated, Index reach) {
  const Eigen::ArrayX<typename Derived::Scalar> values = unevaluated;
  Eigen::ArrayX<typename Derived::Scalar> means(values.size());
  for (Index i = 0; i < values.size(); ++i)
    means[i] = Range{i, 1}.widened(reach).within({0, values.size()}).of(values).mean();
  return means;
}

/// The indices from 0 to `count`, with the greatest `key(index)` first. Equal ones keep their order.
std::vector<int> descending_order(Index count, const auto& key) {
  std::vector<int> order(count);
  for (int i = 0; i < count; ++i) order[i] = i;
  std::ranges::stable_sort(order, std::greater(), key);
  return order;
}

/// Where `value` is among `values`, or their number if it is not.
int index_of(const auto& values, const auto& value) {
  return static_cast<int>(std::ranges::find(values, value) - std::ranges::begin(values));
}

}  // namespace unmix
