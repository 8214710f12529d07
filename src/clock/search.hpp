#pragma once

#include <optional>

#include "clock/cross_phase.hpp"

namespace unmix {

/// The most by which two recorders' rates may differ: each within 500 ppm, and a little more.
constexpr double widest_drift = 1200e-6;

/// Where the second recorder holds what the first holds at some time, to within about 20 ms.
struct Lock {
  double time = 0;
  double lag = 0;
  double drift = 0;     ///< The growth of the lag, in seconds per second.
  double strength = 0;  ///< From 0, for unrelated sounds, to 1, for the same sound throughout.
};

/// Looks for a window of the first recorder on the second, within 75 s either side of `expected_lag`.
std::optional<Lock> search_near(CrossPhase& pair, double start, double window_seconds, double expected_lag);

/// The best of several such searches. Nothing means that the recorders share no sound.
std::optional<Lock> search(CrossPhase& pair);

}  // namespace unmix
