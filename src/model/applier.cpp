#include "model/applier.hpp"

#include <fmt/core.h>

#include "projection/linear_map.hpp"
#include "spectral/stft.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

constexpr double cross_fade_seconds = 0.25;

auto as_array(std::span<float> samples) { return Eigen::ArrayXf::Map(samples.data(), std::ssize(samples)); }

Stft frames_of(const Mask& mask) { return {2 * (mask.analysis.bins() - 1), 4}; }

}  // namespace

Applier::Applier(const Model& model, const Recording& recording)
    : parts_(model.parts()), recording_(recording), stretch_(std::max<Index>(32768, 4 * parts_.filters.taps)) {
  if (recording.channels() != model.channels() || recording.rate() != model.rate()) {
    throw Error(fmt::format("the model is for {} channels at {} Hz, but the recording has {} at {} Hz",
                            model.channels(), model.rate(), recording.channels(), recording.rate()));
  }
  for (int channel = 0; channel < model.channels(); ++channel) {
    if (parts_.listens_to(channel)) used_.push_back(channel);
  }
  if (used_.empty()) used_.push_back(0);
  if (parts_.mask) {
    const Stft stft = frames_of(*parts_.mask);
    margin_ = stft.size() + Mask::context_frames * stft.hop();
    stretch_ = 8 * margin_;
  }
}

int Applier::outputs() const { return (parts_.sources + (parts_.residual ? 1 : 0)) * parts_.channels_per_source; }

float Applier::share(Index segment, Index frame) const {
  const auto begun = [&](Index change) {
    if (change < 0 || change == std::ssize(parts_.changes)) return change < 0 ? 1.0F : 0.0F;
    return smooth_step(0.5 +
                       static_cast<double>(frame - parts_.changes[change].frame) / (cross_fade_seconds * parts_.rate));
  };
  return begun(segment - 1) - begun(segment);
}

FilterBank Applier::used_columns(Index segment) const {
  const FilterBank& all = segment == 0 ? parts_.filters : parts_.changes[segment - 1].filters;
  FilterBank used(all.outputs, static_cast<int>(used_.size()), all.taps, all.lead);
  for (int output = 0; output < used.outputs; ++output) {
    for (int k = 0; k < used.inputs; ++k)
      std::ranges::copy(all.filter(output, used_[k]), used.filter(output, k).begin());
  }
  return used;
}

void Applier::prepare(Index first, Index end) {
  if (parts_.filters.taps == 1 && parts_.changes.empty()) return;
  const Index reach = margin_ + static_cast<Index>(cross_fade_seconds * parts_.rate);
  const auto segment_at = [&](Index frame) {
    return std::ranges::upper_bound(parts_.changes, frame, {}, &Model::Parts::Change::frame) - parts_.changes.begin();
  };
  segments_.erase(segments_.begin(), segments_.lower_bound(segment_at(first - reach)));
  for (Index segment = segment_at(first - reach); segment <= segment_at(end + reach); ++segment) {
    if (!segments_.contains(segment)) segments_.emplace(segment, used_columns(segment));
  }
}

Audio Applier::centred(const std::vector<int>& channels, Index first, Index frames) const {
  Audio audio = recording_.excerpt(first, frames);
  const Index begin = std::clamp<Index>(-first, 0, frames);
  const Index end = std::clamp<Index>(recording_.frames() - first, begin, frames);
  const MutableAudioView inside = audio.slice(begin, end - begin);
  for (int k = 0; k < std::ssize(channels); ++k)
    as_array(inside[k]) = as_array(inside[channels[k]]) - parts_.offsets[channels[k]];
  return audio;
}

void Applier::by_matrix(Index first, MutableAudioView out) const {
  const FilterBank filters = used_columns(0);
  const Eigen::MatrixXd matrix =
      Eigen::MatrixXf::Map(filters.coefficients.data(), filters.inputs, filters.outputs).transpose().cast<double>();
  const Eigen::VectorXd no_offset = Eigen::VectorXd::Zero(filters.inputs);
  constexpr Index in_cache = 3072;
  for (Index at = 0; at < out.frames(); at += in_cache) {
    const Audio in = centred(used_, first + at, std::min(in_cache, out.frames() - at));
    transform(matrix, no_offset, in.channel(0, filters.inputs), out.slice(at, in.frames()));
  }
}

void Applier::by_filters(Index first, MutableAudioView out) const {
  if (segments_.empty()) return by_matrix(first, out);
  const Index before = parts_.filters.taps - 1 - parts_.filters.lead;
  const Audio audio = centred(used_, first - before, out.frames() + parts_.filters.taps - 1);
  const AudioView in = audio.channel(0, static_cast<int>(used_.size()));
  if (segments_.size() == 1) return convolve(segments_.begin()->second, in, before, out);
  Audio part = Audio::uninitialised(out.channels(), out.frames(), out.rate());
  copy_frames(part.slice(0, 0), 0, out);
  for (const auto& [segment, filters] : segments_) {
    convolve(filters, in, before, part);
    for (Index t = 0; t < out.frames(); ++t) {
      const float gain = share(segment, first + t);
      for (int output = 0; output < out.channels(); ++output) out[output][t] += gain * part[output][t];
    }
  }
}

void Applier::by_mask(Index first, MutableAudioView out) const {
  Audio in = Audio::uninitialised(parts_.filters.outputs, out.frames() + 2 * margin_, out.rate());
  by_filters(first - margin_, in);
  const Stft stft = frames_of(*parts_.mask);
  Audio masked = Audio::uninitialised(out.channels(), in.frames(), out.rate());
  stft.synthesise(apply_mask(*parts_.mask, stft.analyse(in)), masked);
  copy_frames(masked, margin_, out);
}

// The residual is the microphones that the outputs stand for, less the outputs.
void Applier::fill_residual(Index first, MutableAudioView out) const {
  const int width = parts_.channels_per_source;
  for (int slot = 0; slot < width; ++slot) {
    auto residual = as_array(out[parts_.sources * width + slot]);
    residual = 0;
    std::vector<int> added;
    for (int output = slot; output < parts_.sources * width; output += width) {
      const int microphone = parts_.microphones[output];
      if (std::ranges::count(added, microphone) == 0)
        residual += as_array(recording_.excerpt(first, out.frames())[microphone]);
      added.push_back(microphone);
      residual -= as_array(out[output]);
    }
  }
}

void Applier::fill(Index first, MutableAudioView out) const {
  const MutableAudioView sources = out.channel(0, parts_.sources * parts_.channels_per_source);
  parts_.mask ? by_mask(first, sources) : by_filters(first, sources);
  if (parts_.residual) fill_residual(first, out);
}

}  // namespace unmix
