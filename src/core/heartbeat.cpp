#include "core/heartbeat.hpp"

#include <chrono>
#include <string>
#include <utility>

#include "core/parallel.hpp"

namespace unmix {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds interval(50);

struct LastReport {
  const Progress& progress;
  std::string stage = "reading";
  double fraction = 0;
  Clock::time_point time = Clock::now();
};

thread_local LastReport* current = nullptr;

/// Sets `current` for as long as it lives.
class Current {
 public:
  explicit Current(LastReport* report) : before_(std::exchange(current, report)) {}
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() { current = before_; }

 private:
  LastReport* before_;
};

void tell(LastReport& report) {
  const Current paused(nullptr);  // The listener may call the library itself.
  report.progress(report.stage, report.fraction);
  report.time = Clock::now();
}

}  // namespace

void with_heartbeat(const Options& options, const std::function<void(const Options&)>& job) {
  LastReport report{options.progress};
  Options watched = options;
  if (options.progress) {
    watched.progress = [&](std::string_view stage, double fraction) {
      report.stage = stage;
      report.fraction = fraction;
      tell(report);
    };
  }
  with_threads(options.threads, [&] {
    const Current beating(options.progress ? &report : nullptr);
    job(watched);
  });
}

void heartbeat() {
  if (current != nullptr && Clock::now() > current->time + interval) tell(*current);
}

}  // namespace unmix
