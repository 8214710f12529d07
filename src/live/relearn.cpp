#include "live/relearn.hpp"

#include <numeric>

#include "bins/whitening.hpp"
#include "core/as_vector.hpp"
#include "room/count.hpp"
#include "room/distinctness.hpp"
#include "room/images.hpp"
#include "room/long_filters.hpp"
#include "room/start.hpp"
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
  const Lengthening plan{.filter_seconds = std::min(0.4, audio.seconds() / 6),
                         .shrinkage = sources < audio.channels() ? 20.0 : 0,
                         .evaluations = 12};
  const auto improved = [&](const FilterBank& start) {
    FilterBank filters = after(whitener, start);
    double cost = lengthen(white, plan, filters, [] {}).back();
    // The cost is blind to bands that are swapped between the outputs; their distinctness is not.
    constexpr double cost_of_odds = 0.17;
    if (sources > 1) cost -= cost_of_odds * odds_of_all_sources(convolve(filters, white));
    return std::pair(cost, std::move(filters));
  };
  const BinSeparation start = staged_start(spectra, sources, random);
  auto best = improved(filters_from_stft(as_heard(start.demixing, start.mixing, std::vector<int>(sources, 0))));
  if (last.taps > 0) {
    if (auto continued = improved(last); continued.first < best.first) best = std::move(continued);
  }
  return in_series(whitener, best.second);
}

FilterBank images_at(int reference, const FilterBank& demixing, AudioView audio) {
  constexpr double seconds = 0.5;
  return image_filters(demixing, paths_to_microphones(demixing, audio, audio.channel(reference), seconds));
}

// Asked for more sources than there are, demixing makes two of one. This adds the least distinct of those that are
// `present` to the one that it is most like, unless all are sources. Returns whether it did.
bool join_a_split_source(Relearned& found, std::vector<int>& present) {
  // Above even odds: keeping a split source costs more here than a round's wait for a true one.
  constexpr double least_odds = 0.9;
  if (present.size() < 2) return false;
  Audio signals = Audio::uninitialised(static_cast<int>(present.size()), found.sources.frames(), found.sources.rate());
  for (int k = 0; k < signals.channels(); ++k) copy_frames(found.sources.channel(present[k]), 0, signals.channel(k));
  if (!(odds_of_all_sources(signals) < least_odds)) return false;
  const Distinctness measures = distinctness(signals);
  Index place = 0;
  (measures.low_dominance * measures.coherence).minCoeff(&place);
  const int part = present[place];
  present.erase(present.begin() + place);
  const int whole = std::ranges::max(present, {}, [&](int k) {
    return std::abs(as_vector(found.sources[k]).normalized().dot(as_vector(found.sources[part])));
  });
  as_vector(found.sources[whole]) += as_vector(found.sources[part]);
  as_vector(found.sources[part]).setZero();
  row_of(found.images, whole) += row_of(found.images, part);
  row_of(found.images, part).setZero();
  return true;
}

}  // namespace

Relearned relearn(AudioView audio, int sources, int reference, const FilterBank& last, Random& random) {
  Relearned found;
  found.demixing = likelier_demixing(audio, sources, last, random);
  found.images = images_at(reference, found.demixing, audio);
  found.sources = convolve(found.images, audio);
  std::vector<int> present(sources);
  std::iota(present.begin(), present.end(), 0);
  while (join_a_split_source(found, present)) found.demixing = {};
  if (sources > 1 && present.size() == 1) {
    // The sum of the halves is right only for this audio: it would blow up the next talker to join.
    row_of(found.images, present[0]).setZero();
    found.images.filter(present[0], reference)[found.images.lead] = 1;
  }
  return found;
}

}  // namespace unmix
