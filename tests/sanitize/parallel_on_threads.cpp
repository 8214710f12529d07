// Stands in for src/core/parallel.cpp under ThreadSanitizer, which cannot see how an uninstrumented oneTBB hands work
// from one thread to another and would call every hand-over a race. The tasks themselves are what is being checked.
#include <algorithm>
#include <atomic>
#include <future>
#include <utility>
#include <vector>

#include "core/heartbeat.hpp"
#include "core/numbers.hpp"
#include "core/parallel.hpp"

namespace unmix {
namespace {

constexpr int default_threads = 3;
thread_local int allowed_threads = default_threads;

}  // namespace

void parallel_for(Index count, const std::function<void(Index)>& task) {
  heartbeat();
  std::atomic<Index> next = 0;
  const auto work = [&] {
    // Relaxed, because ordering the tasks would hide their races.
    for (Index i = 0; (i = next.fetch_add(1, std::memory_order_relaxed)) < count;) task(i);
  };
  const int nested = std::max(1, allowed_threads - 1);
  std::vector<std::future<void>> helpers;
  for (Index helper = 1; helper < std::min<Index>(allowed_threads, count); ++helper) {
    helpers.push_back(std::async(std::launch::async, [&] { with_threads(nested, work); }));
  }
  work();
  for (auto& helper : helpers) helper.get();
}

void parallel_ranges(Index count, Index size, const std::function<void(Index first, Index end)>& task) {
  parallel_for(ceil_div(count, size), [&](Index i) { task(i * size, std::min(count, (i + 1) * size)); });
}

void with_threads(int threads, const std::function<void()>& job) {
  struct Restore {
    int before;
    ~Restore() { allowed_threads = before; }
  } const restore{std::exchange(allowed_threads, threads > 0 ? threads : allowed_threads)};
  job();
}

}  // namespace unmix
