#include "cli/signals.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "cli/messages.hpp"
#include "unmix/io.hpp"

namespace unmix::cli {
namespace {

std::atomic<bool> interrupted = false;
std::atomic<int> fatal_signal = 0;
sem_t fatal_signal_came;

}  // namespace

void clean_up_on_signals() {
  // A handler may not take locks, so it wakes a thread that may.
  sem_init(&fatal_signal_came, 0, 0);
  std::thread([] {
    while (sem_wait(&fatal_signal_came) != 0) continue;
    abandon_outputs();
    erase_bar();
    const int number = fatal_signal;
    std::signal(number, SIG_DFL);
    std::raise(number);
  }).detach();
  const auto handler = [](int caught) {
    fatal_signal = caught;
    sem_post(&fatal_signal_came);
  };
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU}) {
    if (std::signal(number, handler) == SIG_IGN) std::signal(number, SIG_IGN);  // As nohup asks.
  }
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then a failed write, like a full disk.
}

void yield_to_fatal_signal() {
  while (fatal_signal != 0) pause();
}

void carry_on_after_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int /*caught*/) { interrupted = true; });
    if (before == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);  // As nohup asks.
  }
}

bool was_interrupted() { return interrupted; }

}  // namespace unmix::cli
