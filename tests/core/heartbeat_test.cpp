#include <doctest/doctest.h>

#include <chrono>
#include <stdexcept>
#include <thread>

#include "support/samples.hpp"
#include "unmix/separate.hpp"

using namespace unmix;

namespace {

/// Takes longer over each read than a job may stay silent, as a slow disk does.
class SlowRecording final : public Recording {
 public:
  explicit SlowRecording(AudioView audio) : audio_(audio) {}
  int channels() const override { return audio_.channels(); }
  Index frames() const override { return audio_.frames(); }
  int rate() const override { return audio_.rate(); }
  void read(Index first, MutableAudioView block) const override {
    std::this_thread::sleep_for(std::chrono::milliseconds(60));
    copy_frames(audio_, first, block);
  }

 private:
  AudioView audio_;
};

}  // namespace

TEST_CASE("a job can be cancelled in a stage that reports nothing of its own") {
  const Audio party = test::room_mixture(2, 3, 1, 0.2, 0, 8000).microphones;
  int reports = 0;
  const auto cancel_at_second = [&](std::string_view /*stage*/, double /*fraction*/) {
    if (++reports == 2) throw std::domain_error("cancelled");
  };
  CHECK_THROWS_AS(learn(SlowRecording(party), {.sources = 3, .progress = cancel_at_second}), std::domain_error);
  CHECK(reports == 2);
}
