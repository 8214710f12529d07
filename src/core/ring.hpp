#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "unmix/buffer.hpp"

namespace unmix {

/// A queue of interleaved frames from one thread to one other. Neither side allocates, locks or waits.
class Ring {
 public:
  Ring(int channels, Index frames) : channels_(channels), capacity_(frames), samples_(frames * channels) {}

  Index frames() const { return pushed_ - popped_; }
  Index room() const { return capacity_ - frames(); }

  /// Each returns how many frames it could move.
  Index push(const float* samples, Index count) {
    count = std::min(count, room());
    const auto [place, before_wrap] = locate(pushed_, count);
    std::copy_n(samples, before_wrap, place);
    std::copy(samples + before_wrap, samples + count * channels_, samples_.data());
    pushed_ += count;
    return count;
  }
  Index pop(float* samples, Index count) {
    count = std::min(count, frames());
    const auto [place, before_wrap] = locate(popped_, count);
    std::copy_n(samples_.data(), count * channels_ - before_wrap, std::copy_n(place, before_wrap, samples));
    popped_ += count;
    return count;
  }

 private:
  std::pair<float*, Index> locate(Index frame, Index count) {
    const Index first = frame % capacity_;
    return {&samples_[first * channels_], std::min(count, capacity_ - first) * channels_};
  }

  int channels_;
  Index capacity_;
  std::vector<float> samples_;
  std::atomic<Index> pushed_ = 0;
  std::atomic<Index> popped_ = 0;
};

}  // namespace unmix
