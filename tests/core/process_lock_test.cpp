#include "core/process_lock.hpp"

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <latch>
#include <thread>

using namespace unmix;

TEST_CASE("a child that is forked while another thread has the lock finds it free, and its work done") {
  struct Subject {
    bool is_whole = false;
  } subject;
  std::latch locked(1);
  std::latch forked(1);
  const std::jthread other([&] {
    {
      const ProcessLock<Subject> lock;
      const ProcessLock<Subject> again;
      locked.count_down();
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      subject.is_whole = true;
    }
    forked.wait();
  });
  locked.wait();
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    const ProcessLock<Subject> lock;
    _exit(subject.is_whole ? 0 : 1);
  }
  forked.count_down();
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
