#include "pipeline/verdict.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/as_vector.hpp"
#include "pipeline/background.hpp"
#include "pipeline/requests.hpp"
#include "room/classifier_weights.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"
#include "voice/speech_frames.hpp"

namespace unmix {
namespace {

// Log odds. To call a bad result separated is the worst mistake, and to call a useful one failed is the next.
constexpr double log_odds_to_pass = 1;             // That an output gains, for each of them.
constexpr double log_odds_to_fail = -0.5;          // The same, for the best.
constexpr double log_odds_to_suspect_more = -0.5;  // By a trial with a mask.
constexpr double log_odds_to_overrule = 1;         // The number that the user gave, or a trial with a mask.
constexpr double log_odds_of_more_in_music = -2;   // The classifier sees less of a missing instrument than of a voice.

// One output of each source, at the first microphone if there is a choice.
std::vector<int> outputs_to_judge(const Solution& solution) {
  std::vector<int> chosen;
  for (int output = 0; output < std::ssize(solution.outputs); ++output) {
    const Image& image = solution.outputs[output];
    if (image.source == std::ssize(chosen)) chosen.push_back(output);
    if (image.channel == 0) chosen.back() = output;
  }
  return chosen;
}

bool share_a_channel(const Solution& solution, const std::vector<int>& chosen) {
  const int channel = solution.outputs[chosen[0]].channel;
  return std::ranges::all_of(chosen, [&](int output) { return solution.outputs[output].channel == channel; });
}

// Words for a source that stay true when the outputs are put in order. They go loudest first by the whole recording,
// for which the excerpt speaks only if their levels are well apart and all sound throughout.
std::string name_of(int source, const Solution& solution, const Excerpt& excerpt, AudioView outputs,
                    const Features& features) {
  Eigen::ArrayXd energies = Eigen::ArrayXd::Zero(solution.outputs.back().source + 1);
  for (int output = 0; output < outputs.channels(); ++output) {
    const Image& image = solution.outputs[output];
    energies[image.source] += as_vector(outputs[output]).squaredNorm() * square(excerpt.levels[image.channel]);
  }
  constexpr double well_apart = 1.5;
  const Index louder = (energies > well_apart * energies[source]).count();
  const Index quieter = (well_apart * energies < energies[source]).count();
  const bool steady = std::ranges::all_of(features.outputs, [](const auto& output) { return output.presence > 0.8; });
  if (!steady || louder + quieter + 1 < energies.size()) return "One output";
  if (louder == 0) return "The loudest output";
  return quieter == 0 ? "The quietest output" : fmt::format("Output {} in order of loudness", louder + 1);
}

bool lacks_a_source(const Solution& solution, const Features& features, const Options& options) {
  if (solution.log_odds_of_more && *solution.log_odds_of_more > log_odds_to_suspect_more) return true;
  const Classifier& classifier = features.run.one_matrix > 0 ? classifiers::missing_from_matrix : classifiers::missing;
  return classifier.odds(features) > (options.sources > 0 || solution.log_odds_of_more ? log_odds_to_overrule : 0);
}

// With a microphone to spare, the count would have found it.
bool may_lack_an_instrument(const Solution& solution, const Excerpt& excerpt, AudioView outputs,
                            const Features& features, const Options& options) {
  const auto is_instrument = [&](int output) {
    return gliding_share(speech_frames(outputs.channel(output))) < least_gliding_share;
  };
  return options.sources == 0 && solution.sources >= excerpt.useful && features.run.one_matrix == 0 &&
         classifiers::missing.odds(features) > log_odds_of_more_in_music &&
         std::ranges::any_of(outputs_to_judge(solution), is_instrument);
}

std::string advice_on_missing(const Solution& solution, const Excerpt& excerpt, const Options& options) {
  if (options.method != Method::automatic) return "Leave out --method: the default usually does better.";
  if (options.linear && solution.sources >= excerpt.useful)
    return "Leave out --linear: more sources than microphones need a mask.";
  if (options.sources > 0) return "Check the number given to -n, or leave it out.";
  return "If there are more, give their number with -n.";
}

std::string advice_on_mixtures(const Solution& solution, const Excerpt& excerpt, const Options& options) {
  if (options.method != Method::automatic) return "Leave out --method: the default usually does better.";
  if (solution.sources > excerpt.useful) return "Record with a microphone for each source.";
  if (excerpt.audio.seconds() < 8) return "Record for ten seconds or more.";
  if (options.sources > 0) return "Check the number given to -n, or leave it out. Bring the microphones nearer.";
  return "If the number of sources is wrong, give it with -n. Bring the microphones nearer.";
}

Assessment judge_outputs(const Solution& solution, const Excerpt& excerpt, AudioView outputs, const Options& options) {
  const Features features = features_of(solution, excerpt, outputs, options);
  const Eigen::ArrayXd odds = Eigen::ArrayXd::NullaryExpr(
      std::ssize(features.outputs), [&](Index k) { return classifiers::gain.odds(features, static_cast<int>(k)); });
  const bool lacking = lacks_a_source(solution, features, options);
  const std::string advice = (lacking ? advice_on_missing : advice_on_mixtures)(solution, excerpt, options);
  if (!(odds.maxCoeff() > log_odds_to_fail))
    return {Verdict::failed, "The outputs rise and fall together, so they are still mixtures.", advice};
  if (lacking) {
    return {Verdict::doubtful, fmt::format("There seem to be more than {} sources.", solution.sources), advice};
  }
  Index worst = 0;
  if (odds.minCoeff(&worst) > log_odds_to_pass) {
    if (!may_lack_an_instrument(solution, excerpt, outputs, features, options))
      return {Verdict::separated, "Each output has a sound of its own.", ""};
    return {Verdict::doubtful, "An output may hold two instruments.", advice_on_missing(solution, excerpt, options)};
  }
  if ((odds <= log_odds_to_pass).count() > 1)
    return {Verdict::doubtful, "The outputs differ, but may still be heard in each other.", advice};
  const std::string name = name_of(static_cast<int>(worst), solution, excerpt, outputs, features);
  return {Verdict::doubtful, name + " may still be a mixture, or no source at all.", advice};
}

}  // namespace

Features features_of(const Solution& solution, const Excerpt& excerpt, AudioView outputs, const Options& options) {
  const double seconds = looks_at_instants(options.method) ? short_sample_seconds : excerpt.audio.seconds();
  const std::vector<int> chosen = outputs_to_judge(solution);
  std::vector<int> channels(excerpt.audio.channels());
  std::iota(channels.begin(), channels.end(), 0);
  const Audio heard = short_sample(excerpt.audio, channels, seconds);
  const AudioView reference =
      share_a_channel(solution, chosen) ? heard.channel(solution.outputs[chosen[0]].channel) : AudioView();
  Features features = features_of(short_sample(outputs, chosen, seconds), heard.channel(0, excerpt.useful), reference);
  features.run.masked = solution.mask ? 1 : 0;
  features.run.textbook = works_on_spectra(options.method) ? 1 : 0;
  features.run.one_matrix = solution.summary.settings.frame_seconds == 0 ? 1 : 0;
  return features;
}

Assessment assess(const Solution& solution, const Excerpt& excerpt, AudioView outputs, const Options& options) {
  if (looks_at_instants(options.method) && solution.summary.mixing == Mixing::room) {
    return {Verdict::failed, "The microphones hear delays and echoes, which defeat this method.",
            "Leave out --method: the default, auto, is made for rooms."};
  }
  if (solution.noises >= 2 || solution.noises == solution.sources) {
    return {solution.noises == solution.sources ? Verdict::failed : Verdict::doubtful,
            fmt::format("{} of the {} outputs are Gaussian noise, which nothing can separate.", solution.noises,
                        solution.sources),
            "Check that the sources were heard, and the number given to -n."};
  }
  if (solution.sources == 1) {
    if (is_talker_freed_of_noise(solution, excerpt, options))
      return {Verdict::separated, "There is one talker, and noise was taken out.", ""};
    return {Verdict::doubtful, "There is one source, so nothing was separated from it but background.",
            "If there are more, give their number with -n."};
  }
  return judge_outputs(solution, excerpt, outputs, options);
}

double unexplained_share(const Solution& solution, const Excerpt& excerpt, AudioView outputs) {
  const std::vector<int> chosen = outputs_to_judge(solution);
  const AudioView microphone = excerpt.audio.channel(solution.outputs[chosen[0]].channel);
  if (share_a_channel(solution, chosen)) {
    Eigen::VectorXf rest = as_vector(microphone[0]);
    for (const int output : chosen) rest -= as_vector(outputs[output]);
    return std::min<double>(1, rest.squaredNorm() / (as_vector(microphone[0]).squaredNorm() + 1e-30));
  }
  // The outputs are at different microphones, so they must be filtered to add up to one.
  const Stft stft = Stft::of_seconds(std::min(1.0, microphone.seconds() / 20), microphone.rate(), 2);
  const Spectra sources = stft.analyse(outputs);
  Spectra heard = stft.analyse(microphone);
  Spectra explained = product(regression(heard, sources), sources);
  return std::min<double>(
      1, (as_array(heard) - as_array(explained)).square().sum() / (as_array(heard).square().sum() + 1e-30));
}

}  // namespace unmix
