#include "job/track.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "kernels/moments.hpp"

namespace unmix {
namespace {

OutputShape shape_for(const TrackPlan& plan, const Take& take, Format format) {
  OutputShape shape = plan.microphone == TrackPlan::none ? take.shape() : take.shape_of(take.file_of(plan.microphone));
  shape.channels = plan.channels;
  shape.format = format;
  return shape;
}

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

void subtract(AudioView part, MutableAudioView from) {
  std::ranges::transform(from[0], part[0], from[0].begin(), std::minus());
}

}  // namespace

OwnTimeline::OwnTimeline(const Take& take, int microphone)
    : own_(take.own_channel(microphone)),
      placed_(take.placed_channel(microphone)),
      to_own_(take.map_of(take.file_of(microphone))),
      to_common_(to_own_.inverse()),
      to_own_rate_(1, take.rate(), own_.rate(), BandEdge::full),
      removed_(1, 0, take.rate()),
      received_(take.start()) {
  std::tie(first_, end_) = take.range_of(take.file_of(microphone), own_.rate());
  warp_end_ = take.range_of(take.file_of(microphone), take.rate()).second;
  // The resampler must start at an instant that is a whole frame at both rates.
  const int instants_per_second = std::gcd(take.rate(), own_.rate());
  const Index instant = first_ / (own_.rate() / instants_per_second);
  sent_ = instant * (own_.rate() / instants_per_second);
  warped_ = instant * (take.rate() / instants_per_second);
}

Audio OwnTimeline::process(AudioView cleaned) {
  constexpr Index kept = 2 * TimeMap::reach;
  Audio removed = Audio::uninitialised(1, kept + cleaned.frames(), cleaned.rate());
  copy_frames(removed_, removed_.frames() - kept, removed.slice(0, kept));
  placed_.read(received_, removed.slice(kept, cleaned.frames()));
  subtract(cleaned, removed.slice(kept, cleaned.frames()));
  removed_ = std::move(removed);
  received_ += cleaned.frames();
  return own_less(removed_until(static_cast<Index>(to_own_.at(static_cast<double>(received_ - TimeMap::reach)))));
}

Audio OwnTimeline::flush() {
  const Audio body = removed_until(warp_end_);
  const Audio tail = to_own_rate_.flush();
  Audio removed = Audio::uninitialised(1, std::max(end_ - sent_, body.frames()), own_.rate());
  copy_frames(body, 0, removed);
  copy_frames(tail, 0, removed.slice(body.frames(), removed.frames() - body.frames()));
  return own_less(removed);
}

Audio OwnTimeline::removed_until(Index end) {
  Audio removed = Audio::uninitialised(1, std::max<Index>(0, std::min(end, warp_end_) - warped_), placed_.rate());
  to_common_.warp(Tail(removed_, received_), warped_, removed);
  warped_ += removed.frames();
  return own_.rate() == placed_.rate() ? std::move(removed) : to_own_rate_.process(removed);
}

Audio OwnTimeline::own_less(AudioView removed) {
  const Index first = std::clamp(first_, sent_, sent_ + removed.frames());
  const Index end = std::clamp(end_, first, sent_ + removed.frames());
  Audio own = own_.excerpt(first, end - first);
  subtract(removed.slice(first - sent_, end - first), own);
  sent_ += removed.frames();
  return own;
}

Track::Track(const TrackPlan& plan, const Take& take, Format format, float gain)
    : plan_(plan), take_(take), shape_(shape_for(plan, take, format)), gain_(gain), writer_(plan.path, shape_) {
  if (plan.first_output == TrackPlan::none) return;
  const bool other_rate = shape_.rate != take.rate();
  if (plan.microphone != TrackPlan::none &&
      (other_rate || take.is_moved() || !take.gaps_of(take.file_of(plan.microphone)).empty())) {
    timeline_.emplace(take, plan.microphone);
  } else if (other_rate) {
    resampler_.emplace(plan.channels, take.rate(), shape_.rate, BandEdge::full);
  }
}

void Track::write(AudioView outputs) {
  if (plan_.first_output == TrackPlan::none) return;
  const AudioView block = outputs.channel(plan_.first_output, plan_.channels);
  if (timeline_) return store(timeline_->process(block));
  if (resampler_) return store(resampler_->process(block));
  store(block);
}

void Track::store(AudioView block) {
  block = block.slice(0, std::min(block.frames(), shape_.frames - written_));
  for (int channel = 0; shape_.format != Format::float32 && channel < block.channels(); ++channel) {
    peak_ = std::max(peak_, kernels::moments(block[channel].data(), block.frames()).peak());
  }
  writer_.write(block, gain_);
  written_ += block.frames();
}

std::filesystem::path Track::finish() {
  if (plan_.first_output == TrackPlan::none) {
    const int file = take_.file_of(plan_.microphone);
    const Index first = take_.range_of(file, shape_.rate).first;
    while (written_ < shape_.frames) store(take_.files().file(file).excerpt(first + written_, 1 << 16));
  }
  if (timeline_) store(timeline_->flush());
  if (resampler_) store(resampler_->flush());
  store(Audio(shape_.channels, shape_.frames - written_, shape_.rate));  // Rounding may leave it a frame short.
  return writer_.finish();
}

}  // namespace unmix
