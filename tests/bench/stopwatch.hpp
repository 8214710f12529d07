#pragma once

#include <algorithm>
#include <chrono>
#include <functional>

namespace unmix::bench {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// The least of as many runs as start within `budget` seconds.
inline double least_seconds(const std::function<void()>& job, double budget = 0.5) {
  auto least = Seconds::max();
  const auto end = Clock::now() + Seconds(budget);
  do {
    const auto start = Clock::now();
    job();
    least = std::min<Seconds>(least, Clock::now() - start);
  } while (Clock::now() < end);
  return least.count();
}

}  // namespace unmix::bench
