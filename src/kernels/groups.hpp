#pragma once

#include <cstddef>
#include <type_traits>

// Sizes as compile-time constants, so that a loop can be unrolled and keep its sums in registers.
namespace unmix::kernels {

template <int Value>
using Constant = std::integral_constant<int, Value>;

/// Calls `group(first, Constant<n>())` on groups of up to `Most` that cover `count`.
template <int Most, class Group>
[[gnu::always_inline]] inline void in_groups(std::ptrdiff_t count, const Group& group, std::ptrdiff_t first = 0) {
  for (; first + Most <= count; first += Most) group(first, Constant<Most>());
  if constexpr (Most > 1) in_groups<Most - 1>(count, group, first);
}

/// Calls `job(size)`, with a `Constant` if the size is at most `Most`.
template <int Most, class Job>
[[gnu::always_inline]] inline void constant_if_small(std::ptrdiff_t size, const Job& job) {
  if constexpr (Most == 0) {
    job(size);
  } else if (size == Most) {
    job(Constant<Most>());
  } else {
    constant_if_small<Most - 1>(size, job);
  }
}

}  // namespace unmix::kernels
