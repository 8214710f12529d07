#include "report/clip.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "core/parallel.hpp"
#include "core/statistics.hpp"
#include "job/own_part.hpp"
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

int channel_in_file(const AlignedInput& input, int channel) {
  int within = 0;
  while (within < channel && input.file_of(channel - within - 1) == input.file_of(channel)) ++within;
  return within;
}

}  // namespace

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

Audio cut(const Recording& recording, double start_seconds, double seconds, int rate) {
  Audio piece =
      recording.excerpt(std::lround(start_seconds * recording.rate()), std::lround(seconds * recording.rate()));
  const double mean = kernels::moments(piece[0].data(), piece.frames()).sum / static_cast<double>(piece.frames());
  for (float& sample : piece[0]) sample -= static_cast<float>(mean);
  Audio result = Audio::uninitialised(1, std::lround(seconds * rate), rate);
  copy_frames(resample(piece.channel(0), rate), 0, result);
  return result;
}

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

Clip choose_clip(const JobResult& result, const AlignedInput& input, std::span<const std::filesystem::path> sources) {
  const Summary& summary = result.summary;
  Clip clip;
  clip.microphones = summary.diagnosis.useful;
  std::deque<AudioFile> files;
  // A file with every microphone is on the common clock. A track that was left as it is keeps its own channels.
  const auto is_on_every_microphone = [&](int source) { return files[source].channels() == input.channels(); };
  for (int source = 0; source < std::ssize(sources); ++source) {
    files.emplace_back(sources[source]);
    const int microphone = is_on_every_microphone(source) ? clip.microphones[0] : summary.sources[source].microphone;
    clip.befores.push_back(index_of(clip.microphones, microphone));
    if (clip.befores.back() == std::ssize(clip.microphones)) clip.microphones.push_back(microphone);
  }
  const int microphones = static_cast<int>(clip.microphones.size());
  const int count = static_cast<int>(summary.sources.size());
  const int rate = page_rate(input, microphones + count);
  const double seconds = std::min(input.seconds(), std::clamp(sample_budget / (microphones + count) / rate,
                                                              shortest_clip_seconds, longest_seconds));
  clip.start_seconds = liveliest_start(summary.sources, seconds, input.seconds());

  const auto sound_of = [&](int track) {
    // A microphone is cut like the first source that was taken from it, so that their difference is exact.
    const int source = track >= microphones ? track - microphones : index_of(clip.befores, track);
    const bool on_own_clock = source < count && !is_on_every_microphone(source);
    const double start = on_own_clock ? time_in_file(result, source, clip.start_seconds) : clip.start_seconds;
    if (track < microphones) {
      const int channel = clip.microphones[track];
      return on_own_clock ? cut(OwnPart(input, channel), start, seconds, rate)
                          : cut(OneChannel(input, channel), start, seconds, rate);
    }
    const int channel = clip.microphones[clip.befores[source]];
    const int within = !on_own_clock ? channel : files[source].channels() > 1 ? channel_in_file(input, channel) : 0;
    return cut(OneChannel(files[source], within), start, seconds, rate);
  };
  clip.tracks = Audio::uninitialised(microphones + count, std::lround(seconds * rate), rate);
  parallel_for(microphones + count, [&](Index track) {
    copy_frames(sound_of(static_cast<int>(track)), 0, clip.tracks.channel(static_cast<int>(track)));
  });
  return clip;
}

}  // namespace unmix::report
