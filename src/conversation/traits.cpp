#include "conversation/traits.hpp"

#include <numeric>

#include "conversation/covariances.hpp"
#include "conversation/wiener.hpp"
#include "core/as_vector.hpp"
#include "core/parallel.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/with_bins.hpp"
#include "voice/speech_frames.hpp"

namespace unmix {
namespace {

constexpr double listening_seconds = 6;

// With a row below the microphones' for an output that sounds like the first.
BinMatrices with_output(const BinMatrices& covariance) {
  std::vector<int> rows(covariance.rows() + 1);
  std::iota(rows.begin(), rows.end() - 1, 0);
  return chosen_rows(covariance, rows);
}

// The part of `microphones` that comes from the first of the `classes`. A noise that mostly sounds while people talk
// would otherwise pass for a voice.
Audio heard_from(const std::vector<const BinMatrices*>& classes, const Array& array, AudioView microphones) {
  const Stft& stft = array.framing.short_frames();
  const Spectra all = stft.analyse(microphones);
  const Spectra spectra = with_bins(all, classes[0]->bins());
  const SpatialModel model(classes, 0);
  const BinMatrices no_noise = model.whitened(BinMatrices(array.size(), spectra.bins(), array.size(), 0));
  std::vector<int> sources(classes.size());
  std::iota(sources.begin(), sources.end(), 0);
  const Spectra parts =
      Wiener(model, no_noise, sources).by_direction(spectra, Eigen::ArrayXXf::Ones(std::ssize(classes), all.columns()));
  Audio own = Audio::uninitialised(1, microphones.frames(), microphones.rate());
  stft.synthesise(with_bins(some_rows(parts, 0, 1), all.bins()), own);
  return own;
}

// With the coherence, modulation and level as they are, and not yet against the others'.
Traits own_traits(const Cluster& cluster, AudioView audio) {
  const SpeechFrames frames = speech_frames(audio);
  Eigen::ArrayXXf levels = (frames.power.colwise() + (1e-3F * frames.power.rowwise().mean() + 1e-20F)).log() / 2;
  levels.colwise() -= levels.rowwise().mean().eval();
  return {.coherence = std::log(std::max(cluster.coherence(), 0.05)),
          .pitch = std::sqrt((frames.salience > 0.3F).cast<double>().mean()),
          .glide = gliding_share(frames),
          .modulation = std::log(levels.square().mean() + 1e-3) / 2,
          .level = std::log(as_vector(audio[0]).cwiseAbs().mean() + 1e-20),
          .length = std::log(std::min<double>(static_cast<double>(cluster.blocks.size()), 16))};
}

}  // namespace

std::vector<Traits> traits_of(const Array& array, const BinMatrices& room, const std::vector<Cluster>& clusters) {
  constexpr std::size_t most_classes = 7;
  const Index count = std::ssize(clusters);
  std::vector<BinMatrices> covariances(count);
  parallel_for(count, [&](Index i) {
    covariances[i] = with_output(learn_onsets(array, sample_of(clusters[i].runs(), listening_seconds)));
  });
  const BinMatrices anywhere = with_output(room);
  std::vector<Traits> all(count);
  parallel_for(count, [&](Index i) {
    std::vector<const BinMatrices*> classes{&covariances[i], &anywhere};
    for (Index other = 0; other < count && classes.size() < most_classes; ++other) {
      if (other != i) classes.push_back(&covariances[other]);
    }
    const Audio audio = sampled_audio(array, clusters[i].runs(), listening_seconds);
    all[i] = own_traits(clusters[i], heard_from(classes, array, audio));
  });
  // The usual is set by the clusters that hold most of the sound's amplitude.
  const Eigen::ArrayXd weights = Eigen::ArrayXd::NullaryExpr(
      count, [&](Index i) { return static_cast<double>(clusters[i].blocks.size()) * std::exp(all[i].level); });
  for (double Traits::*trait : {&Traits::coherence, &Traits::modulation, &Traits::level}) {
    double usual = 0;
    for (Index i = 0; i < count; ++i) usual += weights[i] / weights.sum() * (all[i].*trait);
    for (Traits& traits : all) traits.*trait = std::min(0.0, traits.*trait - usual);
  }
  for (Index i = 0; i < count; ++i) {
    for (const Cluster& other : clusters) {
      if (other.blocks.size() > clusters[i].blocks.size())
        all[i].nearest = std::max(all[i].nearest, likeness(other, clusters[i]));
    }
  }
  return all;
}

}  // namespace unmix
