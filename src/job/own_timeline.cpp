#include "job/own_timeline.hpp"

#include <algorithm>
#include <numeric>

namespace unmix {
namespace {

/// The last frames of a longer recording, whose others count as silence.
class Tail final : public Recording {
 public:
  Tail(AudioView audio, Index end) : audio_(audio), end_(end) {}
  int channels() const override { return audio_.channels(); }
  Index frames() const override { return end_; }
  int rate() const override { return audio_.rate(); }
  void read(Index first, MutableAudioView block) const override {
    copy_frames(audio_, first - (end_ - audio_.frames()), block);
  }

 private:
  AudioView audio_;
  Index end_;
};

}  // namespace

OwnTimeline::OwnTimeline(const AlignedInput& input, int microphone, Index frames, bool shares_treble)
    : own_(input.own_channel(microphone)),
      placed_(input.placed_channel(microphone)),
      to_own_(input.is_moved() ? input.map_of(input.file_of(microphone))
                               : TimeMap::shift(0, input.start() + input.frames())),
      to_common_(to_own_.inverse()),
      to_own_rate_(shares_treble ? 2 : 1, input.rate(), own_.rate(), BandEdge::full),
      removed_(shares_treble ? 2 : 1, 0, input.rate()),
      received_(input.start()) {
  const int file = input.file_of(microphone);
  first_ = input.range_of(file, own_.rate()).first;
  end_ = first_ + frames;
  warp_end_ = input.is_moved() ? input.range_of(file, input.rate()).second : input.start() + input.frames();
  // The resampler must start at an instant that is a whole frame at both rates.
  const int instants_per_second = std::gcd(input.rate(), own_.rate());
  const Index instant = first_ / (own_.rate() / instants_per_second);
  sent_ = instant * (own_.rate() / instants_per_second);
  warped_ = instant * (input.rate() / instants_per_second);
}

Audio OwnTimeline::process(AudioView cleaned) {
  constexpr Index kept = 2 * TimeMap::reach;
  Audio removed = Audio::uninitialised(removed_.channels(), kept + cleaned.frames(), cleaned.rate());
  copy_frames(removed_, removed_.frames() - kept, removed.slice(0, kept));
  const MutableAudioView fresh = removed.slice(kept, cleaned.frames());
  placed_.read(received_, fresh.channel(0));
  if (fresh.channels() > 1) {
    std::ranges::transform(fresh[0], cleaned[1], fresh[0].begin(), std::multiplies());
    std::ranges::transform(cleaned[1], fresh[1].begin(), [](float share) { return 1 - share; });
  }
  std::ranges::transform(fresh[0], cleaned[0], fresh[0].begin(), std::minus());
  removed_ = std::move(removed);
  received_ += cleaned.frames();
  return own_less(removed_until(static_cast<Index>(to_own_.at(static_cast<double>(received_ - TimeMap::reach)))));
}

Audio OwnTimeline::flush() {
  const Audio body = removed_until(warp_end_);
  const Audio tail = to_own_rate_.flush();
  Audio removed = Audio::uninitialised(removed_.channels(), std::max(end_ - sent_, body.frames()), own_.rate());
  copy_frames(body, 0, removed);
  copy_frames(tail, 0, removed.slice(body.frames(), removed.frames() - body.frames()));
  return own_less(removed);
}

Audio OwnTimeline::removed_until(Index end) {
  Audio removed =
      Audio::uninitialised(removed_.channels(), std::max<Index>(0, std::min(end, warp_end_) - warped_), placed_.rate());
  to_common_.warp(Tail(removed_, received_), warped_, removed);
  warped_ += removed.frames();
  return own_.rate() == placed_.rate() ? std::move(removed) : to_own_rate_.process(removed);
}

Audio OwnTimeline::own_less(AudioView removed) {
  const Index first = std::clamp(first_, sent_, sent_ + removed.frames());
  const Index end = std::clamp(end_, first, sent_ + removed.frames());
  Audio own = own_.excerpt(first, end - first);
  const AudioView part = removed.slice(first - sent_, end - first);
  if (part.channels() > 1) {
    std::ranges::transform(own[0], part[1], own[0].begin(), [](float sample, float out) { return sample * (1 - out); });
  }
  std::ranges::transform(own[0], part[0], own[0].begin(), std::minus());
  sent_ += removed.frames();
  return own;
}

}  // namespace unmix
