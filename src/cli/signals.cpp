#include "cli/signals.hpp"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "cli/messages.hpp"
#include "unmix/io.hpp"

namespace unmix::cli {
namespace {

std::atomic<int> caught_signal = 0;
sem_t signal_was_caught;

}  // namespace

void clean_up_on_signals() {
  // A handler may not take locks, so it wakes a thread that may.
  sem_init(&signal_was_caught, 0, 0);
  std::thread([] {
    while (sem_wait(&signal_was_caught) != 0) continue;
    abandon_outputs();
    erase_bar();
    std::signal(caught_signal, SIG_DFL);
    std::raise(caught_signal);
  }).detach();
  const auto handler = [](int caught) {
    caught_signal = caught;
    sem_post(&signal_was_caught);
  };
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, handler) == SIG_IGN) std::signal(number, SIG_IGN);  // As nohup asks.
  }
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then a failed write, like a full disk.
}

void carry_on_after_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int caught) { caught_signal = caught; });
    if (before == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);  // As nohup asks.
  }
}

bool was_interrupted() { return caught_signal != 0; }

}  // namespace unmix::cli
