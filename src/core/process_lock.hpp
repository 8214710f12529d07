#pragma once

#include <pthread.h>

#include <mutex>

namespace unmix {

/// Holds the process's one lock on `Subject`. A thread may take it again, but must not take another inside it.
/// `fork` waits for it, since a child would inherit a plain mutex locked, without the thread that unlocks it.
template <class Subject>
class ProcessLock {
 public:
  ProcessLock() {
    static_cast<void>(held_across_fork);  // A template's member is initialised only if it is used.
    enter();
  }
  ProcessLock(const ProcessLock&) = delete;
  ProcessLock& operator=(const ProcessLock&) = delete;
  ~ProcessLock() { leave(); }

  /// Locks all other threads out for good.
  static void keep() { enter(); }

 private:
  // A recursive mutex would not do: it knows its owner by a thread id, which changes in the child.
  static void enter() {
    if (depth++ == 0) mutex.lock();
  }
  static void leave() {
    if (--depth == 0) mutex.unlock();
  }

  static inline std::mutex mutex;
  static inline thread_local int depth = 0;
  static inline const int held_across_fork = pthread_atfork(enter, leave, leave);
};

}  // namespace unmix
