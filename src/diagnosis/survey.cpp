#include "diagnosis/survey.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/parallel.hpp"

namespace unmix {
namespace {

/// A block is measured in parts of about 10 ms, whose means show its rumble.
Index part_frames(int rate) { return 32 * std::clamp<Index>((Index{rate} + 1600) / 3200, 1, 128); }

Blocks blocks_for(const Recording& recording) {
  const Index most = std::max(1 << 14, (1 << 18) / recording.channels());
  const Index part = part_frames(recording.rate());
  const Index frames = part * std::max<Index>(2, ceil_div(recording.frames(), most * part));
  const auto table = [&] { return Eigen::ArrayXXd(recording.frames() / frames, recording.channels()); };
  return {frames, recording.rate(), table(), table(), table()};
}

/// Returns the moments of `samples`, which are one block or the shorter rest after the last.
kernels::Moments measure_block(std::span<const float> samples, Index block, int channel, Blocks& blocks) {
  if (block == blocks.count()) return kernels::moments(samples.data(), std::ssize(samples));
  const Index part = part_frames(blocks.rate);
  kernels::Moments all;
  double steps = 0;
  double last_sum = 0;
  for (Index at = 0; at < blocks.frames; at += part) {
    const kernels::Moments moments = kernels::moments(samples.data() + at, part);
    if (at > 0) steps += square(moments.sum - last_sum);
    last_sum = moments.sum;
    all.add(moments);
  }
  const auto count = static_cast<double>(blocks.frames);
  blocks.mean(block, channel) = all.sum / count;
  blocks.power(block, channel) =
      all.lowest < all.highest ? std::max(0.0, all.squares / count - square(all.sum / count)) : 0;
  blocks.rumble(block, channel) = steps / static_cast<double>(4 * part * (blocks.frames - part));
  return all;
}

void add_block(std::span<const float> samples, Index first, const kernels::Moments& moments, ChannelSurvey& channel) {
  channel.moments.add(moments);
  if (!std::isfinite(moments.squares) && channel.first_not_finite < 0) {
    channel.first_not_finite =
        first + (std::ranges::find_if_not(samples, [](float x) { return std::isfinite(x); }) - samples.begin());
  }
  constexpr float full_scale = 32767.0F / 32768;
  if (moments.peak() >= full_scale && moments.peak() <= 1) {
    channel.at_full_scale += std::ranges::count_if(samples, [](float x) { return std::abs(x) >= full_scale; });
  }
}

void merge(const ChannelSurvey& later, ChannelSurvey& total) {
  total.moments.add(later.moments);
  total.at_full_scale += later.at_full_scale;
  if (total.first_not_finite < 0) total.first_not_finite = later.first_not_finite;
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
  const Index wanted = std::clamp<Index>(frames / recording.rate() * 20, 1024 + 32 * channels, 32768);
  const Index spacing = std::max<Index>(1, frames / wanted);
  Survey result{std::vector<ChannelSurvey>(channels), blocks_for(recording), spacing,
                Audio::uninitialised(channels, frames / spacing, recording.rate())};
  const Index block_frames = result.blocks.frames;
  const Index read_frames = round_up(4096 * std::max(1, 8 / channels), block_frames);
  const Index task_frames = read_frames * std::max<Index>(1, (1 << 18) / (read_frames * channels));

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
          for (int c = 0; c < channels; ++c) {
            const kernels::Moments moments = measure_block(block[c], (first + at) / block_frames, c, result.blocks);
            add_block(block[c], first + at, moments, part[c]);
          }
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
