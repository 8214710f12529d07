#include "unmix/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/linear_algebra.hpp"
#include "core/parallel.hpp"
#include "kernels/moments.hpp"
#include "projection/whitening.hpp"
#include "report/charts.hpp"
#include "report/clip.hpp"
#include "report/json.hpp"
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

/// Brings the sources and the first microphone to a peak of 1 together, so that their levels can be compared.
/// Another microphone that would then clip is turned down alone. Returns what each track was divided by.
Eigen::VectorXd normalise(Audio& tracks, int microphones) {
  Eigen::VectorXd peaks(tracks.channels());
  for (int track = 0; track < tracks.channels(); ++track)
    peaks[track] = kernels::moments(tracks[track].data(), tracks.frames()).peak();
  peaks = peaks.cwiseMax(std::max({peaks[0], peaks.tail(peaks.size() - microphones).maxCoeff(), 1e-30}));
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

std::string to_html(const JobResult& result, const Recording& input, std::span<const std::filesystem::path> sources) {
  if (!result.learned) throw Error("a report needs a separation that was learned on this recording");
  Clip clip = report::choose_clip(result, input, sources);
  Audio& tracks = clip.tracks;
  const int microphones = clip.recorded().channels();
  Json page{{"result", Json::parse(to_json(result))},
            {"convergence", result.summary.convergence},
            {"start", clip.start_seconds},
            {"rate", tracks.rate()},
            {"frames", tracks.frames()},
            {"microphones", clip.microphones},
            {"bands", report::spectrogram_bands},
            {"reach", report::Distribution::reach}};
  add_statistics(clip, page);

  const Eigen::VectorXd scales = normalise(tracks, microphones);
  const Stft stft = Stft::lasting(0.064, tracks.rate());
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
  std::string data = report::json_element("data", report::dump(page));
  for (const std::string& element : elements) data += element;
  return report::assemble_page(data);
}

}  // namespace

Attachment html_report() { return {"report.html", to_html}; }

}  // namespace unmix
