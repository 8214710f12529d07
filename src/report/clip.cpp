#include "report/clip.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "kernels/moments.hpp"
#include "unmix/resample.hpp"

namespace unmix::report {
namespace {

constexpr double sample_budget = 3e6;  // 8 MB of page.
constexpr double longest_seconds = 30;
constexpr double wanted_seconds = 15;
constexpr double shortest_clip_seconds = 4;

/// Treble is given up before the clip gets short. Browsers need not play anything below 8 kHz.
int page_rate(const Recording& input, int tracks) {
  const double affordable = sample_budget / tracks / std::min(input.seconds(), wanted_seconds);
  return std::clamp(input.rate(), 8000, affordable >= 48000 ? 48000 : affordable >= 24000 ? 24000 : 16000);
}

/// Where an instant of the input lies in a source's file, which keeps the clock of its microphone's recorder.
double time_in_file(const JobResult& result, int source, double seconds) {
  std::size_t file = 0;
  for (int channel = result.summary.sources[source].microphone; channel >= result.input.files[file].channels; ++file) {
    channel -= result.input.files[file].channels;
  }
  const Clock& clock = result.input.clocks[file];
  const auto on_own_clock = [&](double common) {
    double own = (result.input.start_seconds + common - clock.start_seconds) * (1 + 1e-6 * clock.drift_ppm);
    for (const Drop& drop : clock.drops) own -= drop.at_seconds < own ? drop.seconds : 0;
    return own;
  };
  return on_own_clock(seconds) - std::max(0.0, on_own_clock(0));
}

}  // namespace

double liveliest_start(std::span<const SourceSummary> sources, double seconds, double total_seconds) {
  const double step = seconds / 8;
  std::vector<double> merits(static_cast<std::size_t>(std::max(0.0, total_seconds - seconds) / step) + 1);
  for (const SourceSummary& source : sources) {
    for (std::size_t index = 0; index < merits.size(); ++index) {
      const double start = static_cast<double>(index) * step;
      double heard = 0;
      for (auto span = std::ranges::upper_bound(source.active, start, {}, &Span::end_seconds);
           span != source.active.end() && span->start_seconds < start + seconds; ++span) {
        heard += std::min(span->end_seconds, start + seconds) - std::max(span->start_seconds, start);
      }
      merits[index] += std::sqrt(heard);
    }
  }
  return static_cast<double>(std::ranges::max_element(merits) - merits.begin()) * step;
}

Clip choose_clip(const JobResult& result, const Recording& input, std::span<const std::filesystem::path> sources) {
  const Summary& summary = result.summary;
  Clip clip;
  clip.microphones = summary.diagnosis.useful;
  const int microphones = static_cast<int>(clip.microphones.size());
  const int count = static_cast<int>(summary.sources.size());
  const int rate = page_rate(input, microphones + count);
  const double seconds = std::min(input.seconds(), std::clamp(sample_budget / (microphones + count) / rate,
                                                              shortest_clip_seconds, longest_seconds));
  clip.start_seconds = liveliest_start(summary.sources, seconds, input.seconds());

  const auto cut = [&](const Recording& recording, double start) {
    return recording.excerpt(std::lround(start * recording.rate()), std::lround(seconds * recording.rate()));
  };
  Audio recorded = cut(input, clip.start_seconds);
  clip.tracks = Audio::uninitialised(microphones + count, std::lround(seconds * rate), rate);
  parallel_for(microphones + count, [&](Index index) {
    const int source = static_cast<int>(index) - microphones;
    Audio separated;
    if (source >= 0) {
      const AudioFile file(sources[source]);
      const bool on_common_clock = file.channels() == input.channels();
      separated = cut(file, on_common_clock ? clip.start_seconds : time_in_file(result, source, clip.start_seconds));
    }
    const bool on_every_microphone = separated.channels() == input.channels();
    const MutableAudioView track = source < 0 ? recorded.channel(clip.microphones[index])
                                              : separated.channel(on_every_microphone ? clip.microphones[0] : 0);
    const double mean = kernels::moments(track.data(), track.frames()).sum / static_cast<double>(track.frames());
    for (float& sample : track[0]) sample -= static_cast<float>(mean);
    copy_frames(resample(track, rate), 0, clip.tracks.channel(static_cast<int>(index)));
  });
  return clip;
}

}  // namespace unmix::report
