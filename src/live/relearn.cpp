#include "live/relearn.hpp"

#include "bins/whitening.hpp"
#include "core/as_vector.hpp"
#include "pipeline/background.hpp"
#include "post_filter/post_filter.hpp"
#include "room/classifier_weights.hpp"
#include "room/distinctness.hpp"
#include "room/initialisation.hpp"
#include "room/long_filters.hpp"
#include "room/projection_back.hpp"
#include "room/quick_separation.hpp"
#include "room/swapped_bands.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/convolver.hpp"
#include "spectral/response.hpp"

namespace unmix {
namespace {

auto row_of(FilterBank& filters, int output) {
  return Eigen::VectorXf::Map(filters.filter(output, 0).data(), filters.at(1, 0));
}

FilterBank likelier_demixing(AudioView audio, int sources, const FilterBank& last, Random& random) {
  const Spectra spectra = start_frames(audio).analyse(audio);
  const FilterBank whitener = filters_from_stft(symmetric_whitening(covariance(spectra, spectra)).whiten);
  const Audio white = convolve(whitener, audio);
  const LongFilterStage plan{.filter_seconds = std::min(0.4, audio.seconds() / 6),
                             .shrinkage = sources < audio.channels() ? 20.0 : 0,
                             .evaluations = 12};
  const auto distinctness_of = [&](const FilterBank& filters) {
    return log_odds_of_all_sources(convolve(filters, white));
  };
  const auto improved = [&](const FilterBank& start) {
    FilterBank filters = after(whitener, start);
    double cost = fit_long_filters(white, plan, filters, [] {}).back();
    // The cost is blind to bands that are swapped between the outputs; their distinctness is not.
    constexpr double cost_of_odds = 0.17;
    if (sources > 1) cost -= cost_of_odds * distinctness_of(filters);
    return std::pair(cost, std::move(filters));
  };
  const BinSeparation start = initial_separation(spectra, sources, random);
  auto best = improved(filters_from_stft(projected_back(start.demixing, start.mixing, std::vector<int>(sources, 0))));
  if (last.taps > 0) {
    auto continued = improved(last);
    // In noise a fresh start can be a little likelier by chance, with a band swapped.
    constexpr double likelier_by_chance = 0.05;
    if (continued.first < best.first + likelier_by_chance) best = std::move(continued);
  }
  if (sources > 1) {
    // On so little audio, and on a mix by gains, the cure can itself swap bands.
    FilterBank unswapped = best.second;
    unswap_bands(audio, white, unswapped);
    if (distinctness_of(unswapped) > distinctness_of(best.second)) best.second = std::move(unswapped);
  }
  return in_series(whitener, best.second);
}

FilterBank images_at(int reference, const FilterBank& demixing, AudioView audio) {
  constexpr double seconds = 0.5;
  return image_filters(demixing, paths_to_microphones(demixing, audio, audio.channel(reference), seconds));
}

Audio signals_of(const Relearned& found, const std::vector<int>& present) {
  Audio signals = Audio::uninitialised(static_cast<int>(present.size()), found.sources.frames(), found.sources.rate());
  for (int k = 0; k < signals.channels(); ++k) copy_frames(found.sources.channel(present[k]), 0, signals.channel(k));
  return signals;
}

Audio post_filtered(AudioView sources, AudioView reference) {
  const PostFilter filter({std::vector<int>(sources.channels()), 1, 0, {}}, sources.rate(), 1);
  Audio padded(sources.channels() + 1, sources.frames() + 2 * filter.context(), sources.rate());
  copy_frames(sources, -filter.context(), padded.channel(0, sources.channels()));
  copy_frames(reference, -filter.context(), padded.channel(sources.channels()));
  for (int k = 0; k < sources.channels(); ++k) as_vector(padded[sources.channels()]) -= as_vector(padded[k]);
  Audio cleaned = Audio::uninitialised(sources.channels(), sources.frames(), sources.rate());
  filter.filter(padded, cleaned);
  return cleaned;
}

// Noise from all round, or some bands of a voice, can pass for a source. Unlike a talker, neither has a direct sound.
bool has_direct_sound(const OutputFeatures& output) { return std::max(output.directness, output.placement) > 0.55; }

// Whether each of the signals is a source of its own.
bool are_all_sources(AudioView signals, AudioView audio, int reference, SourcesSoFar so_far) {
  constexpr double plainly_distinct = 3;
  const Audio narrow = narrow_band(audio);
  const Features features = features_of(narrow_band(signals), narrow, narrow.channel(reference));
  const double distinct = classifiers::distinct.odds(features);
  // An output that has been opened stays open, so to open one takes the most evidence.
  const bool opens_an_output = signals.channels() > so_far.most;
  if (opens_an_output && distinct < plainly_distinct && !std::ranges::all_of(features.outputs, has_direct_sound))
    return false;
  // A further source needs over even odds: keeping a split one costs more than a round's wait for a true one. A third
  // needs more, since one who walks can pass for two.
  const double least_odds = (signals.channels() > so_far.present ? 1.3 : 0.5) + (signals.channels() > 2 ? 1 : 0);
  // On a few seconds, two classifiers together err less than either.
  return (distinct + classifiers::count.odds(features)) / 2 >= least_odds;
}

// Asked for more sources than there are, demixing makes two of one. This adds the least distinct of those that are
// `present` to the one that it is most like.
void join_a_split_source(Relearned& found, std::vector<int>& present) {
  const Distinctness measures = distinctness(signals_of(found, present));
  Index place = 0;
  (measures.low_dominance * measures.coherence).minCoeff(&place);
  const int part = present[place];
  present.erase(present.begin() + place);
  const int whole = std::ranges::max(present, {}, [&](int k) {
    return std::abs(as_vector(found.sources[k]).normalized().dot(as_vector(found.sources[part])));
  });
  as_vector(found.sources[whole]) += as_vector(found.sources[part]);
  row_of(found.images, whole) += row_of(found.images, part);
}

}  // namespace

Relearned relearn(AudioView audio, int sources, SourcesSoFar so_far, int reference, const FilterBank& last,
                  Random& random) {
  Relearned found;
  found.demixing = likelier_demixing(audio, sources, last, random);
  found.images = images_at(reference, found.demixing, audio);
  found.sources = convolve(found.images, audio);
  std::vector<int> present =
      sources_besides_noise(found.sources, 1, [&] { return post_filtered(found.sources, audio.channel(reference)); });
  while (present.size() > 1 && !are_all_sources(signals_of(found, present), audio, reference, so_far)) {
    join_a_split_source(found, present);
    found.demixing = {};
  }
  if (found.demixing.taps == 0 && present.size() == 1) {
    // The sum of the halves is right only for this audio: it would blow up the next talker to join.
    row_of(found.images, present[0]).setZero();
    found.images.filter(present[0], reference)[found.images.lead] = 1;
  }
  FilterBank images(static_cast<int>(present.size()), audio.channels(), found.images.taps, found.images.lead);
  for (int k = 0; k < images.outputs; ++k) row_of(images, k) = row_of(found.images, present[k]);
  return {std::move(found.demixing), std::move(images), signals_of(found, present)};
}

}  // namespace unmix
