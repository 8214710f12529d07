#include <dlfcn.h>
#include <doctest/doctest.h>
#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <thread>

#include "live/learner.hpp"
#include "live/renderer.hpp"
#include "support/conversations.hpp"
#include "support/samples.hpp"
#include "support/signals.hpp"
#include "unmix/live.hpp"

using namespace unmix;

namespace {

// Each thread's own, so that the learner may do as it likes.
thread_local int heap_calls = 0;
thread_local int lock_calls = 0;

}  // namespace

// The sanitizers replace the same functions, so under them nothing is counted, and they watch the threads instead.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool counting = false;
#else
constexpr bool counting = true;

// These stand in front of the C library's, for this program and every library in it. `new` ends up here too.
// NOLINTBEGIN
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);
void __libc_free(void*);

void* malloc(std::size_t size) noexcept { return ++heap_calls, __libc_malloc(size); }
void* calloc(std::size_t count, std::size_t size) noexcept { return ++heap_calls, __libc_calloc(count, size); }
void* realloc(void* memory, std::size_t size) noexcept { return ++heap_calls, __libc_realloc(memory, size); }
void* memalign(std::size_t unit, std::size_t size) noexcept { return ++heap_calls, __libc_memalign(unit, size); }
void* aligned_alloc(std::size_t unit, std::size_t size) noexcept { return memalign(unit, size); }
int posix_memalign(void** memory, std::size_t unit, std::size_t size) noexcept {
  *memory = memalign(unit, size);
  return *memory == nullptr ? ENOMEM : 0;
}
void free(void* memory) noexcept { ++heap_calls, __libc_free(memory); }

// An initialiser for `real` would have a guard, for which libc++ takes a lock.
#define COUNT_LOCK(name, Lock)                                                             \
  int name(Lock* lock) noexcept {                                                          \
    static std::atomic<int (*)(Lock*)> real;                                               \
    if (real == nullptr) real = reinterpret_cast<int (*)(Lock*)>(dlsym(RTLD_NEXT, #name)); \
    return ++lock_calls, real.load()(lock);                                                \
  }
COUNT_LOCK(pthread_mutex_lock, pthread_mutex_t)
COUNT_LOCK(pthread_rwlock_rdlock, pthread_rwlock_t)
COUNT_LOCK(pthread_rwlock_wrlock, pthread_rwlock_t)
}
// NOLINTEND
#endif

namespace {

/// Streams `in` round and round, in calls of any size, until `models` have taken over. Returns the calls to the heap
/// and to locks that this thread made meanwhile.
std::pair<int, int> stream(LiveSeparator& live, AudioView in, int models) {
  Audio out(live.sources(), 1000, in.rate());
  Random random(0);
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::minutes(5);
  heap_calls = lock_calls = 0;
  for (Index at = 0; live.status().models < models && std::chrono::steady_clock::now() < give_up;) {
    const Index count = std::min(static_cast<Index>(random.below(1000)), in.frames() - at);
    live.process(in.slice(at, count), out.slice(0, count));
    at = (at + count) % in.frames();
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  return {heap_calls, lock_calls};
}

}  // namespace

TEST_CASE("live: processing never uses the heap or a lock, through overruns and changes of model") {
  for (const auto& [stream_rate, latency] : {std::pair{16000, 0.032}, {44100, 0.032}, {48000, 0.032}, {48000, 0.1}}) {
    const Audio in = test::room_mixture(2, 2, 2, 0.1, 0, stream_rate).microphones;
    LiveSeparator live(2, stream_rate, {.latency_seconds = latency});
    const auto [heap, locks] = stream(live, in, 2);
    CHECK(live.status().models == 2);
    CHECK(heap == 0);
    CHECK(locks == 0);
  }
}

TEST_CASE("live: nor does rendering a conversation, nor the change to its places from filters and back") {
  const Audio in = test::conversation(test::rounds_of(3, 2), 2, 3, 44100).microphones;
  const LivePlan plan(2, in.rate(), {.sources = usual_live_sources});
  LiveLearner learner(plan);
  std::vector<LiveModel> models;
  Index at = 0;
  for (const Index end : {Index{3} * in.rate(), in.frames() - plan.block}) {
    for (; at < end; at += plan.block) learner.hear(in.slice(at, plan.block));
    models.push_back(learner.learn().value());
  }
  REQUIRE(models[0].filters.taps > 0);
  REQUIRE(models[1].pair_filters.size() == 3);

  LiveRenderer renderer(plan);
  Audio out(plan.options.sources, plan.block, plan.rate);
  at = 0;
  for (const int model : {0, 1, 1, 0}) {
    REQUIRE(renderer.offer(models[model]));
    heap_calls = lock_calls = 0;
    for (const Index end = at + Index{3} * in.rate(); at < end; at += plan.block)
      renderer.run(in.slice(at, plan.block), out);
    CHECK(heap_calls + lock_calls == 0);
  }
  CHECK(renderer.changes() == 4);
}

TEST_CASE("live: a learner that cannot keep up says by how much") {
  const Audio in = test::room_mixture(4, 2, 10, 0.1, 0, 16000).microphones;
  LiveSeparator live(4, in.rate(), {.strength = 0});
  Audio out(2, 1000, in.rate());
  // Without the post-filter, sound goes in hundreds of times faster than it could be spoken.
  for (Index fed = 0; fed < Index{3600} * in.rate() && live.status().behind_seconds == 0; fed += out.frames())
    live.process(in.slice(fed % in.frames(), out.frames()), out);
  CHECK(live.status().behind_seconds > 0);
}

TEST_CASE("live: the same count does see the learner when that runs on the caller's thread" *
          doctest::skip(!counting)) {
  LiveSeparator live(2, 8000, {.deterministic = true});
  const auto [heap, locks] = stream(live, test::room_mixture(2, 2, 2, 0.1, 0, 8000).microphones, 1);
  CHECK(heap > 0);
  CHECK(locks > 0);
}
