#include "job/result_file.hpp"

#include <algorithm>

#include "core/statistics.hpp"
#include "job/own_part.hpp"
#include "kernels/moments.hpp"
#include "model/parts.hpp"

namespace unmix {
namespace {

OutputShape shape_for(const FilePlan& plan, const AlignedInput& input, Format format) {
  OutputShape shape = plan.own_shape ? input.shape_of(input.file_of(plan.microphone)) : input.shape();
  shape.channels = plan.channels;
  shape.format = format;
  shape.track_names = plan.track_names;
  return shape;
}

/// A recording of one channel, from `first` on, less the first channel of `block`, into `out`.
void subtract(const Recording& recording, Index first, AudioView block, MutableAudioView out) {
  recording.read(first, out);
  std::ranges::transform(out[0], block[0], out[0].begin(), std::minus());
}

}  // namespace

ResultFile::ResultFile(const FilePlan& plan, const AlignedInput& input, const std::optional<Model>& model,
                       Format format, float gain)
    : plan_(plan), input_(input), shape_(shape_for(plan, input, format)), gain_(gain), writer_(plan.path, shape_) {
  if (!model || plan.first_output == FilePlan::none) return;
  const int microphone = plan.microphone;
  if (plan.removed && microphone == FilePlan::none) {
    for (int k = 0; k < plan.channels; ++k)
      heard_.push_back(input.placed_channel(model->parts().microphones[plan.first_output + k]));
  }
  const bool other_rate = shape_.rate != input.rate();
  if (microphone != FilePlan::none && (other_rate || input.is_moved() || !input.gaps_of(microphone).empty())) {
    for (int source = 0; source < model->sources(); ++source) {
      if (model->parts().microphones[source] == microphone) sharing_.push_back(source);
    }
    if (other_rate && sharing_ != std::vector{plan.first_output})
      treble_.emplace(static_cast<int>(sharing_.size()), input.rate());
    linear_ = model->parts().linear;
    timeline_.emplace(input, microphone, shape_.frames, treble_.has_value());
  } else if (other_rate) {
    resampler_.emplace(plan.channels, input.rate(), shape_.rate, BandEdge::full);
  }
}

void ResultFile::write(AudioView outputs) {
  if (plan_.first_output == FilePlan::none) return;
  AudioView block = outputs.channel(plan_.first_output, plan_.channels);
  Audio removed;
  if (!heard_.empty()) {
    removed = Audio::uninitialised(block.channels(), block.frames(), block.rate());
    for (int k = 0; k < block.channels(); ++k)
      subtract(heard_[k], input_.start() + received_, block.channel(k), removed.channel(k));
    block = removed;
  }
  received_ += block.frames();
  if (timeline_) return store(treble_ ? timeline_->process(with_treble_share(outputs)) : timeline_->process(block));
  if (resampler_) return store(resampler_->process(block));
  store(block);
}

Audio ResultFile::with_treble_share(AudioView outputs) {
  Audio both(2, outputs.frames(), outputs.rate());
  copy_frames(outputs.channel(plan_.first_output), 0, both.channel(0));
  const auto own = index_of(sharing_, plan_.first_output);
  if (own == std::ssize(sharing_)) return both;  // The residual gets none.
  for (Index frame = 0; frame < outputs.frames(); ++frame) {
    if (!linear_) treble_->hear([&](int k) { return outputs[sharing_[k]][frame]; });
    both[1][frame] = treble_->share(own);
  }
  return both;
}

void ResultFile::store(AudioView block) {
  block = block.slice(0, std::min(block.frames(), shape_.frames - written_));
  Audio removed;
  if (plan_.removed && plan_.first_output != FilePlan::none && heard_.empty()) {
    removed = Audio::uninitialised(1, block.frames(), shape_.rate);
    subtract(OwnPart(input_, plan_.microphone), written_, block, removed);
    block = removed;
  }
  for (int channel = 0; shape_.format != Format::float32 && channel < block.channels(); ++channel) {
    peak_ = std::max(peak_, kernels::moments(block[channel].data(), block.frames()).peak());
  }
  writer_.write(block, gain_);
  written_ += block.frames();
}

std::filesystem::path ResultFile::finish() {
  if (plan_.first_output == FilePlan::none) {
    const int file = input_.file_of(plan_.microphone);
    const Index first = input_.range_of(file, shape_.rate).first;
    constexpr Index block = 1 << 16;
    while (written_ < shape_.frames) {
      store(plan_.removed ? Audio(shape_.channels, block, shape_.rate)
                          : input_.files().file(file).excerpt(first + written_, block));
    }
  }
  if (timeline_) store(timeline_->flush());
  if (resampler_) store(resampler_->flush());
  store(Audio(shape_.channels, shape_.frames - written_, shape_.rate));  // Rounding may leave it a frame short.
  return writer_.finish();
}

}  // namespace unmix
