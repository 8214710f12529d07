#include "core/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <shared_mutex>

#include "core/heartbeat.hpp"
#include "core/numbers.hpp"

namespace unmix {
namespace {

// A forked child inherits TBB's locks but not the threads that hold them, so it may use TBB only if none were running.
std::shared_mutex in_use;
std::atomic<bool> started = false;
bool orphaned = false;
[[maybe_unused]] const int watching_forks = pthread_atfork(nullptr, nullptr, [] { orphaned = started; });

std::shared_lock<std::shared_mutex> use_threads() {
  std::shared_lock lock(in_use);
  started = true;
  return lock;
}

}  // namespace

void parallel_for(Index count, const std::function<void(Index)>& task) {
  heartbeat();
  if (count == 1 || orphaned) {
    for (Index i = 0; i < count; ++i) task(i);
    return;
  }
  const auto lock = use_threads();
  // Isolation keeps a waiting thread from starting an outer task, which could reuse its thread-local scratch.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(Index{0}, count, task); });
}

void parallel_ranges(Index count, Index size, const std::function<void(Index, Index)>& task) {
  parallel_for(ceil_div(count, size), [&](Index range) { task(range * size, std::min(count, (range + 1) * size)); });
}

void with_threads(int threads, const std::function<void()>& job) {
  if (threads <= 0 || orphaned) return job();
  const auto lock = use_threads();
  tbb::task_arena(std::min(threads, tbb::info::default_concurrency())).execute(job);
}

void release_threads() {
  const std::unique_lock lock(in_use, std::try_to_lock);
  if (!lock || orphaned || !started) return;
  tbb::task_scheduler_handle scheduler(tbb::attach{});
  started = !tbb::finalize(scheduler, std::nothrow);
}

}  // namespace unmix
