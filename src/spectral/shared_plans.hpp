#pragma once

#include <map>
#include <mutex>

#include "unmix/buffer.hpp"

namespace unmix {

/// The one `Plans(size)`. FFTW plans on one thread at a time in each precision, but any number may run a plan.
template <class Plans>
const Plans& shared_plans(Index size) {
  static std::mutex planner;
  // Never destroyed: a learner on another thread may outlive main.
  static auto& known = *new std::map<Index, Plans>;
  const std::scoped_lock lock(planner);
  return known.try_emplace(size, size).first->second;
}

}  // namespace unmix
