#include "render/renderer.hpp"

#include "core/as_vector.hpp"
#include "core/parallel.hpp"
#include "core/statistics.hpp"

namespace unmix {
namespace {

std::vector<int> each_once(std::vector<int> channels) {
  std::ranges::sort(channels);
  channels.erase(std::unique(channels.begin(), channels.end()), channels.end());
  return channels;
}

post_filter::Outputs outputs_of(const Model::Parts& parts, const std::vector<int>& microphones) {
  const bool masked = parts.mask || parts.conversation || !parts.walkers.empty();
  const bool tracks = parts.tracks.has_value();
  post_filter::Outputs outputs{{}, parts.channels_per_source, 0, {masked, parts.dereverberated, tracks}};
  for (const int microphone : parts.microphones) outputs.residuals.push_back(index_of(microphones, microphone));
  while (outputs.guide + 1 < outputs.width && !parts.listens_to(parts.microphones[outputs.guide])) ++outputs.guide;
  return outputs;
}

// Nothing is put back from a microphone while it cannot be trusted.
void silence_untrusted(const Timeline& timeline, int microphone, Index first, Index fade, std::span<float> samples) {
  const Index end = first + std::ssize(samples);
  auto segment = std::ranges::upper_bound(timeline, first - 2 * fade, {}, &Segment::end);
  for (; segment != timeline.end() && segment->first - 2 * fade < end; ++segment) {
    if (std::ranges::count(segment->untrusted, microphone) == 0) continue;
    for (Index t = std::max(first, segment->first - 2 * fade); t < std::min(end, segment->end + 2 * fade); ++t) {
      const Index outside = std::max(segment->first - t, t - segment->end) - fade;
      samples[t - first] *= smooth_step(static_cast<double>(outside) / static_cast<double>(fade));
    }
  }
}

}  // namespace

Renderer::Renderer(const Model& model, const Recording& recording, const Timeline& timeline, const Diagnosis& diagnosis)
    : parts_(model.parts()),
      recording_(recording),
      timeline_(timeline),
      layers_(model, recording, timeline, diagnosis),
      microphones_(each_once(parts_.microphones)) {
  if (parts_.strength > 0) post_filter_.emplace(outputs_of(parts_, microphones_), parts_.rate, parts_.strength);
}

int Renderer::outputs() const { return parts_.outputs() + (parts_.residual ? parts_.channels_per_source : 0); }

Index Renderer::stretch() const {
  if (!post_filter_) return layers_.stretch();
  // Long ones spend less on their context, and short ones take less memory.
  constexpr Index samples = Index{5} << 20;
  const Index block = post_filter_->block();
  return block * std::clamp<Index>(samples / (block * (parts_.outputs() + std::ssize(microphones_))), 24, 128);
}

void Renderer::fill_window(Index first, MutableAudioView block) const {
  layers_.fill(first, block.channel(0, parts_.outputs()));
  const Audio heard = layers_.trusted().excerpt(first, block.frames());
  for (int k = 0; k < std::ssize(microphones_); ++k) {
    const int microphone = microphones_[k];
    const std::span<float> residual = block[parts_.outputs() + k];
    if (!parts_.listens_to(microphone)) {
      std::ranges::fill(residual, 0.0F);
      continue;
    }
    as_vector(residual) = as_vector(heard[microphone]).array() - parts_.offsets[microphone];
    for (int output = 0; output < parts_.outputs(); ++output) {
      if (parts_.microphones[output] == microphone) as_vector(residual) -= as_vector(block[output]);
    }
    silence_untrusted(timeline_, microphone, first, parts_.rate / 50, residual);
  }
}

void Renderer::prepare(Index first, Index end) {
  if (!post_filter_) return layers_.prepare(first, end);
  const Index context = post_filter_->context();
  const Index frames = recording_.frames();
  const Index done = std::min(window_end_, frames);
  const Index due = std::min(round_up(end + context, layers_.stretch()), frames);
  if (window_.frames() == 0) {
    const Index most = std::min(end - first + layers_.stretch(), frames) + 2 * context;
    window_ = Audio::uninitialised(parts_.outputs() + static_cast<int>(microphones_.size()), most, parts_.rate);
  }
  const Index origin = first - context;
  window_end_ = std::max(due, std::min(end, frames) + context);
  for (int channel = 0; channel < window_.channels(); ++channel) {
    float* samples = window_[channel].data();
    if (first == 0) std::fill_n(samples, context, 0.0F);
    if (first > 0) std::copy(samples + (origin - window_first_), samples + (done - window_first_), samples);
    std::fill(samples + (due - origin), samples + (window_end_ - origin), 0.0F);
  }
  window_first_ = origin;
  layers_.prepare(done, due);
  parallel_ranges(due - done, layers_.stretch(), [&](Index from, Index to) {
    fill_window(done + from, window_.slice(done + from - origin, to - from));
  });
}

// The residual is the microphones that the outputs stand for, less the outputs.
void Renderer::fill_residual(Index first, MutableAudioView out) const {
  const int width = parts_.channels_per_source;
  const Audio heard = recording_.excerpt(first, out.frames());
  for (int slot = 0; slot < width; ++slot) {
    auto residual = as_vector(out[parts_.outputs() + slot]);
    residual.setZero();
    std::vector<int> added;
    for (int output = slot; output < parts_.outputs(); output += width) {
      const int microphone = parts_.microphones[output];
      if (std::ranges::count(added, microphone) == 0) residual += as_vector(heard[microphone]);
      added.push_back(microphone);
      residual -= as_vector(out[output]);
    }
  }
}

void Renderer::fill(Index first, MutableAudioView out) const {
  const MutableAudioView sources = out.channel(0, parts_.outputs());
  if (post_filter_) {
    const Index context = post_filter_->context();
    post_filter_->filter(window_.slice(first - context - window_first_, out.frames() + 2 * context), sources);
  } else {
    layers_.fill(first, sources);
  }
  if (parts_.residual) fill_residual(first, out);
}

}  // namespace unmix
