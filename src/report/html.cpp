#include "unmix/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/linear_algebra.hpp"
#include "core/parallel.hpp"
#include "job/own_part.hpp"
#include "kernels/moments.hpp"
#include "projection/whitening.hpp"
#include "report/charts.hpp"
#include "report/clip.hpp"
#include "report/json.hpp"
#include "report/most_removed.hpp"
#include "report/page.hpp"
#include "unmix/error.hpp"
#include "unmix/report.hpp"

namespace unmix {
namespace {

using report::Clip;
using report::Json;

Json rows_of(const Eigen::MatrixXd& matrix) {
  Json rows = Json::array();
  for (const auto& row : matrix.rowwise()) rows.push_back(std::vector<double>(row.begin(), row.end()));
  return rows;
}

/// Brings the sources and the microphones that they were taken from to a peak of 1 together, so that their levels can
/// be compared. Another microphone that would then clip is turned down alone. Returns what each track was divided by.
Eigen::VectorXd normalise(Audio& tracks, int microphones, const std::vector<int>& befores) {
  Eigen::VectorXd peaks(tracks.channels());
  for (int track = 0; track < tracks.channels(); ++track)
    peaks[track] = kernels::moments(tracks[track].data(), tracks.frames()).peak();
  peaks =
      peaks.cwiseMax(std::max({peaks(befores).maxCoeff(), peaks.tail(peaks.size() - microphones).maxCoeff(), 1e-30}));
  for (int track = 0; track < tracks.channels(); ++track) {
    for (float& sample : tracks[track]) sample /= static_cast<float>(peaks[track]);
  }
  return peaks;
}

/// The same instants as recorded, whitened and separated, on two axes of each, and who is loudest in each.
Json scatter_of(const Clip& clip, const Whitening& white) {
  constexpr Index points = 3000;
  Audio picked(clip.tracks.channels(), points, 1);
  Random random(0);
  std::vector<int> loudest;
  const int microphones = clip.recorded().channels();
  for (Index point = 0; point < points; ++point) {
    const auto frame = static_cast<Index>(random.uniform() * static_cast<double>(clip.tracks.frames()));
    for (int track = 0; track < picked.channels(); ++track) picked[track][point] = clip.tracks[track][frame];
    const auto size = [&](int source) { return std::abs(picked[microphones + source][point]); };
    int source = 0;
    for (int other = 1; other < clip.sources(); ++other) source = size(other) > size(source) ? other : source;
    loudest.push_back(source);
  }
  const auto plane = [&](AudioView audio) {
    Json axes = Json::array();
    for (int axis = 0; axis < std::min(2, audio.channels()); ++axis) {
      const double deviation = std::sqrt(kernels::moments(audio[axis].data(), points).squares / points);
      Json& hundredths = axes.emplace_back();
      for (const float value : audio[axis])
        hundredths.push_back(deviation > 0 ? std::lround(100 * value / deviation) : 0);
    }
    return axes;
  };
  const std::vector<int> shown = report::loudest_pair(clip.separated());
  Json separated = Json::array();
  for (const int source : shown) separated.push_back(plane(picked.channel(microphones + source))[0]);
  const AudioView recorded = picked.channel(0, microphones);
  return {{"recorded", plane(recorded)},
          {"whitened", white.rank() > 0 ? plane(transformed(white.whiten, white.mean, recorded)) : Json::array()},
          {"separated", separated},
          {"sources", shown},
          {"loudest", loudest}};
}

/// What the samples say about the mixing as they were recorded, before `normalise`.
void add_statistics(const Clip& clip, Json& page) {
  const int microphones = clip.recorded().channels();
  const int sources = clip.sources();
  const Moments all = moments(clip.tracks);
  const Whitening white =
      whitening({all.mean.head(microphones), all.covariance.topLeftCorner(microphones, microphones)});
  page["variances"] = std::vector<double>(white.variances.begin(), white.variances.end());
  page["scatter"] = scatter_of(clip, white);
  page["matrix"] = rows_of(all.covariance.topRightCorner(microphones, sources)
                               .lazyProduct(pseudo_inverse(all.covariance.bottomRightCorner(sources, sources))));
}

/// Lists for each cleaned track where most was taken from it, anywhere in the recording. Returns elements with the
/// sound, before and after, of those places that the clip lacks. `scale` is what the clip was divided by.
std::string add_removals(const JobResult& result, const AlignedInput& input,
                         std::span<const std::filesystem::path> sources, const Clip& clip, double scale, Json& page) {
  constexpr double sample_budget = 2e6;
  constexpr double seconds = report::Removal::seconds;
  const int rate = clip.tracks.rate();
  const double clip_seconds = static_cast<double>(clip.tracks.frames()) / rate;
  const int count = std::clamp(static_cast<int>(sample_budget / (2 * seconds * rate * clip.sources())), 1, 3);
  std::vector<Json> lists(clip.sources(), Json::array());
  std::vector<std::string> elements(lists.size());
  parallel_for(result.summary.mixing == Mixing::close ? clip.sources() : 0, [&](Index source) {
    const AudioFile after(sources[source]);
    const OwnPart before(input, result.summary.sources[source].microphone);
    if (after.channels() != 1 || after.rate() != before.rate()) return;
    for (const report::Removal& removal : report::most_removed(before, after, result.gain, count)) {
      Json& json = lists[source].emplace_back(Json{{"start", removal.start_seconds}, {"level", removal.level_db}});
      const double offset =
          removal.start_seconds - report::time_in_file(result, static_cast<int>(source), clip.start_seconds);
      if (offset >= 0 && offset + std::min(seconds, clip_seconds) <= clip_seconds + 0.01) {
        json["offset"] = offset;
        continue;
      }
      Audio both = Audio::uninitialised(1, 2 * std::lround(seconds * rate), rate);
      const Index half = both.frames() / 2;
      copy_frames(report::cut(before, removal.start_seconds, seconds, rate), 0, both.slice(0, half));
      copy_frames(report::cut(after, removal.start_seconds, seconds, rate), 0, both.slice(half, half));
      const float peak = std::max(static_cast<float>(scale), kernels::moments(both[0].data(), both.frames()).peak());
      for (float& sample : both[0]) sample /= peak;
      elements[source] +=
          report::audio_element(fmt::format("removal-{}-{}", source, lists[source].size() - 1), both[0]);
    }
  });
  page["removals"] = lists;
  return std::accumulate(elements.begin(), elements.end(), std::string());
}

/// The page works out the sound of what was removed, but not its picture.
std::string pictures_of_removed(const Clip& clip, double gain, const Stft& stft) {
  std::vector<std::string> elements(clip.sources());
  parallel_for(clip.sources(), [&](Index index) {
    const int source = static_cast<int>(index);
    Audio removed = Audio::uninitialised(1, clip.tracks.frames(), clip.tracks.rate());
    std::ranges::transform(clip.tracks[clip.befores[source]], clip.separated()[source], removed[0].begin(),
                           [&](float before, float after) { return static_cast<float>(gain) * before - after; });
    elements[source] = report::bytes_element(fmt::format("spectrogram-removed-{}", source),
                                             report::spectrogram(stft.analyse(removed), 0, removed.rate()));
  });
  return std::accumulate(elements.begin(), elements.end(), std::string());
}

std::string to_html(const JobResult& result, const Recording& recording,
                    std::span<const std::filesystem::path> sources) {
  // Only the job's own input still has each microphone on its recorder's clock, as the sources are.
  const auto* aligned = dynamic_cast<const AlignedInput*>(&recording);
  if (!result.learned || aligned == nullptr)
    throw Error("a report needs a separation that was learned on this recording");
  const AlignedInput& input = *aligned;
  Clip clip = report::choose_clip(result, input, sources);
  Audio& tracks = clip.tracks;
  const int microphones = clip.recorded().channels();
  Json page{{"result", Json::parse(to_json(result))},
            {"convergence", result.summary.convergence},
            {"start", clip.start_seconds},
            {"rate", tracks.rate()},
            {"frames", tracks.frames()},
            {"microphones", clip.microphones},
            {"befores", clip.befores},
            {"gain", result.gain},
            {"bands", report::spectrogram_bands},
            {"reach", report::Distribution::reach}};
  add_statistics(clip, page);

  const Eigen::VectorXd scales = normalise(tracks, microphones, clip.befores);
  const Stft stft = Stft::of_seconds(0.064, tracks.rate());
  const Spectra spectra = stft.analyse(tracks);
  const report::Paths paths = report::paths(spectra, microphones, tracks.rate());
  page["hop"] = stft.hop();
  page["gains"] = rows_of(scales.head(microphones).asDiagonal() * paths.gains / scales[microphones]);
  page["delays"] = rows_of(paths.delays_seconds);

  std::vector<std::string> elements(tracks.channels());
  std::vector<report::Distribution> distributions(tracks.channels());
  parallel_for(tracks.channels(), [&](Index index) {
    const int track = static_cast<int>(index);
    distributions[track] = report::distribution(tracks[track]);
    elements[track] =
        report::audio_element(fmt::format("audio-{}", track), tracks[track]) +
        report::bytes_element(fmt::format("spectrogram-{}", track), report::spectrogram(spectra, track, tracks.rate()));
  });
  for (const auto& one : distributions) {
    page["distributions"].push_back(
        {{"density", one.density}, {"kurtosis", one.kurtosis}, {"negentropy", one.negentropy}});
  }
  elements.push_back(pictures_of_removed(clip, result.gain, stft));
  elements.push_back(add_removals(result, input, sources, clip, scales[microphones], page));
  std::string data = report::json_element("data", report::dump(page));
  for (const std::string& element : elements) data += element;
  return report::assemble_page(data);
}

}  // namespace

Attachment html_report() { return {"report.html", to_html}; }

}  // namespace unmix
