#include "diagnosis/survey.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/parallel.hpp"

namespace unmix {
namespace {

void add_block(std::span<const float> samples, Index first, bool whole, ChannelSurvey& channel) {
  const kernels::Moments moments = kernels::moments(samples.data(), std::ssize(samples));
  channel.moments.add(moments);
  if (!std::isfinite(moments.squares) && channel.first_not_finite < 0) {
    channel.first_not_finite =
        first + (std::ranges::find_if_not(samples, [](float x) { return std::isfinite(x); }) - samples.begin());
  }
  constexpr float full_scale = 32767.0F / 32768;
  if (moments.peak() >= full_scale && moments.peak() <= 1) {
    channel.at_full_scale += std::ranges::count_if(samples, [](float x) { return std::abs(x) >= full_scale; });
  }
  if (whole && moments.lowest < moments.highest) {
    const auto count = static_cast<double>(samples.size());
    const double power = moments.squares / count - square(moments.sum / count);
    ++channel.blocks;
    channel.block_power += power;
    channel.block_power_squared += square(power);
  }
}

void merge(const ChannelSurvey& later, ChannelSurvey& total) {
  total.moments.add(later.moments);
  total.at_full_scale += later.at_full_scale;
  if (total.first_not_finite < 0) total.first_not_finite = later.first_not_finite;
  total.blocks += later.blocks;
  total.block_power += later.block_power;
  total.block_power_squared += later.block_power_squared;
}

/// One frame from each stretch of `spacing`, at a place that no periodic signal can follow.
Index scattered_frame(Index index, Index spacing) {
  const std::uint32_t golden_fraction = static_cast<std::uint32_t>(index) * 2654435769U;
  return index * spacing + (golden_fraction * spacing >> 32);
}

void pick_scattered(AudioView block, Index first, Index spacing, MutableAudioView scattered) {
  const Index end = std::min(scattered.frames(), ceil_div(first + block.frames(), spacing));
  for (Index index = first / spacing; index < end; ++index) {
    const Index frame = scattered_frame(index, spacing) - first;
    if (frame < 0 || frame >= block.frames()) continue;
    for (int channel = 0; channel < block.channels(); ++channel) scattered[channel][index] = block[channel][frame];
  }
}

}  // namespace

Survey survey(const Recording& recording, const Progress& progress) {
  const int channels = recording.channels();
  const Index frames = recording.frames();
  const Index block_frames = std::clamp<Index>(frames / 16, 256, 4096);
  const Index read_frames = block_frames * std::max(1, 8 / channels);
  const Index task_frames = read_frames * std::max<Index>(1, (1 << 18) / (read_frames * channels));
  const Index wanted = std::clamp<Index>(frames / recording.rate() * 20, 1024 + 32 * channels, 32768);
  const Index spacing = std::max<Index>(1, frames / wanted);
  Survey result{std::vector<ChannelSurvey>(channels),
                Audio::uninitialised(channels, frames / spacing, recording.rate())};

  constexpr Index tasks_per_round = 128;
  for (Index start = 0; start < frames; start += tasks_per_round * task_frames) {
    if (progress) progress("reading", static_cast<double>(start) / static_cast<double>(frames));
    const Index round_frames = std::min(tasks_per_round * task_frames, frames - start);
    std::vector<std::vector<ChannelSurvey>> parts(ceil_div(round_frames, task_frames));
    parallel_ranges(round_frames, task_frames, [&](Index begin, Index end) {
      std::vector<ChannelSurvey> part(channels);
      Audio buffer = Audio::uninitialised(channels, read_frames, recording.rate());
      for (Index first = start + begin; first < start + end; first += read_frames) {
        const MutableAudioView audio = buffer.slice(0, std::min(read_frames, start + end - first));
        recording.read(first, audio);
        pick_scattered(audio, first, spacing, result.scattered);
        for (Index at = 0; at < audio.frames(); at += block_frames) {
          const AudioView block = audio.slice(at, std::min(block_frames, audio.frames() - at));
          for (int c = 0; c < channels; ++c) add_block(block[c], first + at, block.frames() == block_frames, part[c]);
        }
      }
      parts[begin / task_frames] = std::move(part);
    });
    for (const auto& part : parts) {
      for (int channel = 0; channel < channels; ++channel) merge(part[channel], result.channels[channel]);
    }
  }
  return result;
}

}  // namespace unmix
