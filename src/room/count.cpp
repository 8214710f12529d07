#include "room/count.hpp"

#include "bins/noise_floor.hpp"
#include "room/classifier_weights.hpp"
#include "room/distinctness.hpp"
#include "room/quick_separation.hpp"

namespace unmix {
namespace {

// The log odds that each step needs. They weigh its two mistakes against each other.
constexpr double log_odds_for_tracks =
    2.5;  // Two microphones can hear one talker so differently that they pass for two.
constexpr double log_odds_for_another = -1;    // To miss a talker is worse than a file of noise.
constexpr double log_odds_for_a_trial = -1.5;  // It costs only time.
constexpr double log_odds_for_a_mask = 1;      // It takes about 10 dB from sources that did not need it.

Features features_at_first(AudioView outputs, AudioView microphones) {
  return features_of(outputs, microphones, microphones.channel(0));
}

}  // namespace

double log_odds_of_all_sources(AudioView signals) {
  const Distinctness found = distinctness(signals);
  Features features;
  for (int k = 0; k < signals.channels(); ++k) {
    features.outputs.push_back(
        {.low_dominance = log_of_share(found.low_dominance[k]), .coherence = log_of_share(found.coherence[k])});
  }
  return classifiers::distinct.odds(features);
}

double log_odds_of_count(AudioView audio, int count, std::uint64_t seed) {
  const Audio narrow = narrow_band(audio);
  return classifiers::count.odds(features_at_first(quick_demixing(narrow, count, seed), narrow));
}

int count_sources(AudioView audio, std::uint64_t seed) {
  const Audio narrow = narrow_band(audio);
  // Well isolated tracks are sources as they stand, and the first microphone hears too little of the others to judge.
  if (audio.channels() > 1 && log_odds_of_all_sources(narrow) > log_odds_for_tracks) return audio.channels();
  for (int count = 2; count <= audio.channels(); ++count) {
    if (!(log_odds_of_count(narrow, count, seed) > log_odds_for_another)) return count - 1;
  }
  return audio.channels();
}

UnderdeterminedCount count_underdetermined(AudioView audio, Features separated, std::uint64_t seed) {
  UnderdeterminedCount count{audio.channels(), {}};
  // One matrix separates so cleanly that a further source shows plainly, and a needless mask would cost 40 dB.
  const bool suspect = separated.run.one_matrix > 0 ? classifiers::missing_from_matrix.odds(separated) > 0
                                                    : classifiers::suspect.odds(separated) > log_odds_for_a_trial;
  if (!suspect) return count;
  const Audio narrow = with_noise_floor(narrow_band(audio));
  for (; count.sources < most_underdetermined_sources; ++count.sources) {
    Features masked = features_at_first(quick_masking(narrow, count.sources + 1, seed), narrow);
    const double odds =
        count.sources == audio.channels()
            ? classifiers::one_beyond.odds(masked) + classifiers::one_beyond_before.odds(separated)
            : classifiers::several_beyond.odds(masked) + classifiers::several_beyond_before.odds(separated);
    if (!(odds > log_odds_for_a_mask)) return {count.sources, odds};
    separated = std::move(masked);
  }
  return count;
}

}  // namespace unmix
