#include "room/room.hpp"

#include "bins/whitening.hpp"
#include "projection/whitening.hpp"
#include "room/count.hpp"
#include "room/initialisation.hpp"
#include "room/long_filters.hpp"
#include "room/swapped_bands.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/convolver.hpp"
#include "spectral/response.hpp"

namespace unmix {
namespace {

// Beyond this many channels, only the principal components are used.
constexpr int most_channels_in_full = 16;

// Each stage starts by fitting the floor of silence to the outputs as they then are. The treble has little energy and
// a short echo, so it is done after the first.
std::vector<LongFilterStage> plan_for(bool spare_microphones, double seconds) {
  std::vector<LongFilterStage> plan = {{0.5, 0.5, 0, 10}, {1, 0.4, 0, 16, 4000}, {1, 0.4, 0, 24, 2000}};
  // With spare microphones shorter filters do, and there are taps enough to fit chance as well.
  if (spare_microphones) plan = {{0.25, 0.25, 0, 13}, {0.5, 0.25, 0, 16, 4000}, {0.5, 0.25, 0, 24, 2000}};
  for (LongFilterStage& stage : plan) {
    stage.filter_seconds = std::min(stage.filter_seconds, seconds / 6);
    stage.shrinkage = spare_microphones ? 8 : 0;
  }
  return plan;
}

// Fills in `result` from a matrix for each bin. Returns filters that whiten the channels.
FilterBank start(AudioView audio, const Eigen::VectorXd& levels, const Options& options, RoomSeparation& result) {
  const auto tell = [&](double done) {
    if (options.progress) options.progress("listening", done);
  };
  tell(0);
  const int sources = options.sources > 0 ? options.sources : count_sources(audio, options.seed);
  tell(0.3);
  const Stft stft = start_frames(audio);
  const Spectra spectra = stft.analyse(audio);
  FilterBank whitener = filters_from_stft(symmetric_whitening(covariance(spectra, spectra)).whiten);
  Random random(options.seed);
  // The long filters finish what a short start leaves, but for harmonics that are swapped among three or more.
  const BinSeparation found = initial_separation(spectra, sources, random, /*is_short=*/sources == 2);
  result.settings.stages = {"auxiva", "ilrma", "alignment of bins"};
  tell(0.8);
  result.powers = found.powers() * levels.cwiseAbs2().asDiagonal();
  result.settings.frame_seconds = static_cast<double>(stft.size()) / audio.rate();
  result.demixing = filters_from_stft(projected_back(found.demixing, found.mixing, std::vector<int>(sources, 0)));
  return whitener;
}

RoomSeparation separate_components(AudioView audio, const Eigen::VectorXd& levels, int count, const Options& options) {
  const Eigen::MatrixXd rotation = whitening(moments(audio), count).whiten.rowwise().normalized();
  const Audio components = transformed(rotation, Eigen::VectorXd::Zero(audio.channels()), audio);
  RoomSeparation result = separate_room(components, Eigen::VectorXd::Ones(rotation.rows()), options);
  const Audio sources = convolve(result.demixing, components);

  result.demixing = after_matrix(rotation.cast<float>(), result.demixing);
  const Stft stft = Stft::of_seconds(result.settings.frame_seconds, audio.rate(), 2);
  Spectra spectra = stft.analyse(sources);
  const BinMatrices powers = covariance(spectra, spectra);
  scale_rows(spectra, [&](int k, Index bin) { return 1 / std::sqrt(powers.get(k, bin, k).real() + 1e-20F); });
  result.powers =
      BinSeparation{{}, regression(stft.analyse(audio), spectra)}.powers() * levels.cwiseAbs2().asDiagonal();
  result.settings.stages.emplace(result.settings.stages.begin(), "principal components");
  return result;
}

}  // namespace

RoomSeparation separate_room(AudioView audio, const Eigen::VectorXd& levels, const Options& options) {
  const int most = std::max(most_channels_in_full, options.sources);
  if (audio.channels() > most) return separate_components(audio, levels, most, options);

  RoomSeparation result;
  const FilterBank whitener = start(audio, levels, options, result);
  const Audio white = convolve(whitener, audio);
  FilterBank filters = after(whitener, result.demixing);
  const std::vector<LongFilterStage> plan = plan_for(filters.outputs < filters.inputs, audio.seconds());
  int total = 0;
  for (const LongFilterStage& stage : plan) total += stage.evaluations;
  for (const LongFilterStage& stage : plan) {
    const std::vector<double> costs = fit_long_filters(white, stage, filters, [&] {
      ++result.settings.iterations;
      if (options.progress) options.progress("learning", static_cast<double>(result.settings.iterations) / total);
    });
    result.costs.insert(result.costs.end(), costs.begin(), costs.end());
    // Among three or more, one swap can hide another.
    if (&stage == &plan.front() || (filters.outputs > 2 && &stage != &plan.back())) unswap_bands(audio, white, filters);
  }
  result.demixing = in_series(whitener, filters);
  result.settings.stages.emplace_back("long filters");
  result.settings.filter_seconds = static_cast<double>(filters.taps) / audio.rate();
  return result;
}

}  // namespace unmix
