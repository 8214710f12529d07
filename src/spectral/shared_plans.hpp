#pragma once

#include <map>

#include "core/process_lock.hpp"
#include "unmix/buffer.hpp"

namespace unmix {

/// The one `Plans(size)`, which any number of threads may run at once.
template <class Plans>
const Plans& shared_plans(Index size) {
  const ProcessLock<Plans> lock;
  // Never destroyed: a learner on another thread may outlive main.
  static auto& known = *new std::map<Index, Plans>;
  return known.try_emplace(size, size).first->second;
}

}  // namespace unmix
