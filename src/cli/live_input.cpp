#include "cli/live_input.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/messages.hpp"

namespace unmix::cli {

LiveInput::LiveInput(const Setup& setup, double buffer_seconds)
    : raw_(setup.raw), channels_(setup.channels), rate_(setup.rate) {
  if (setup.is_device()) {
    microphone_.emplace(channels_, rate_, DeviceOptions{setup.device, buffer_seconds});
    channels_ = microphone_->channels();
    rate_ = microphone_->rate();
    say(fmt::format("Listening to '{}': {} channels at {} Hz.", microphone_->device().name, channels_, rate_));
  } else if (raw_ == RawFormat::none) {
    file_.emplace(setup.file);
    for (const std::string& note : file_->info().notes) say(note);
    channels_ = file_->channels();
    rate_ = file_->rate();
  }
}

Index LiveInput::read(MutableAudioView block) {
  if (raw_ != RawFormat::none) return read_raw(raw_, block);
  if (microphone_) microphone_->read(block);
  if (file_) file_->read(position_, block);
  const Index count = file_ ? std::min(block.frames(), file_->frames() - position_) : block.frames();
  position_ += count;
  return count;
}

}  // namespace unmix::cli
