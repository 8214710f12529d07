#include "room/count.hpp"

#include "bins/whitening.hpp"
#include "room/distinctness.hpp"
#include "room/start.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"
#include "unmix/resample.hpp"

namespace unmix {
namespace {

constexpr int telling_rate = 8000;

Audio narrowed(AudioView audio) { return audio.rate() > telling_rate ? resample(audio, telling_rate) : Audio(audio); }

}  // namespace

// A logistic regression: see docs/methods.md.
double odds_of_all_sources(AudioView signals) {
  const Distinctness found = distinctness(signals);
  const auto least = [](const Eigen::ArrayXd& values) { return std::log(values.minCoeff() + 0.01); };
  return 10.3 + 2.6 * least(found.low_dominance) + 0.7 * least(found.dominance) + 2.9 * least(found.coherence);
}

double odds_of_count(AudioView audio, int count, std::uint64_t seed) {
  const Audio narrow = narrowed(audio);
  const Stft stft = start_frames(narrow);
  const Spectra spectra = stft.analyse(narrow);
  Random random(seed);
  const BinSeparation found = staged_start(spectra, count, random);
  Audio images = Audio::uninitialised(count, narrow.frames(), narrow.rate());
  stft.synthesise(product(as_heard(found.demixing, found.mixing, std::vector<int>(count, 0)), spectra), images);
  return odds_of_all_sources(images);
}

int count_sources(AudioView audio, std::uint64_t seed) {
  const Audio narrow = narrowed(audio);
  // Well isolated tracks are sources as they stand, and the first microphone hears too little of the others to judge.
  if (audio.channels() > 1 && odds_of_all_sources(narrow) > 0) return audio.channels();
  for (int count = 2; count <= audio.channels(); ++count) {
    // Among three or more, the weakest seldom has a band to itself, and to miss a talker is the worse mistake.
    if (odds_of_count(narrow, count, seed) < (count == 2 ? 0 : -3)) return count - 1;
  }
  return audio.channels();
}

}  // namespace unmix
