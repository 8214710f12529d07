#include "pipeline/verdict.hpp"

#include <fmt/core.h>

#include "core/as_vector.hpp"
#include "pipeline/requests.hpp"
#include "room/distinctness.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"

namespace unmix {
namespace {

// One output of each source, at the first microphone if there is a choice. A track on which nobody speaks is none.
std::vector<int> outputs_to_judge(const Solution& solution) {
  std::vector<int> chosen;
  for (int output = 0; output < std::ssize(solution.outputs); ++output) {
    const Image& image = solution.outputs[output];
    if (image.source >= solution.sources) continue;
    if (image.source == std::ssize(chosen)) chosen.push_back(output);
    if (image.channel == 0) chosen.back() = output;
  }
  return chosen;
}

// About how many decibels were gained: a linear regression, see docs/methods.md.
double likely_gain(const Distinctness& found) {
  const auto count = static_cast<double>(found.dominance.size());
  const auto mean_log = [](const Eigen::ArrayXd& values) { return (values + 0.01).log().mean(); };
  return 9.6 + 11 * mean_log(found.low_dominance) + 3.2 * mean_log(found.coherence) + 12.3 * std::log(count);
}

// Outputs whose bands are swapped look better than they are. One matrix cannot swap any, and the default aligns them.
double convincing_gain(const Summary& summary) {
  if (summary.settings.frame_seconds == 0) return 3.5;
  return summary.settings.method == Method::automatic ? 8 : 10;
}

std::string advice_for(const Solution& solution, const Excerpt& excerpt, const Options& options) {
  if (options.method != Method::automatic) return "Leave out --method: the default usually does better.";
  if (solution.sources > excerpt.useful) return "Record with a microphone for each source.";
  if (excerpt.audio.seconds() < 8) return "Record for ten seconds or more.";
  if (options.sources > 0) return "Check the number given to -n, or leave it out. Bring the microphones nearer.";
  return "If there are more sources than were found, give their number with -n. Bring the microphones nearer.";
}

}  // namespace

Assessment assess(const Solution& solution, const Excerpt& excerpt, AudioView outputs, const Options& options) {
  const bool instants = looks_at_instants(options.method);
  const double seconds = instants ? glimpse_seconds : excerpt.audio.seconds();
  if (instants && solution.summary.mixing == Mixing::room) {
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
    return {Verdict::doubtful, "There is one source, so nothing was separated from it but background.",
            "If there are more, give their number with -n."};
  }
  const double gain = likely_gain(distinctness(glimpse(outputs, outputs_to_judge(solution), seconds)));
  const double convincing = convincing_gain(solution.summary);
  if (gain >= convincing) return {Verdict::separated, "Each output has a sound of its own.", ""};
  if (gain >= convincing - 4)
    return {Verdict::doubtful, "The outputs differ, but can still be heard in each other.",
            advice_for(solution, excerpt, options)};
  return {Verdict::failed, "The outputs rise and fall together, so they are still mixtures.",
          advice_for(solution, excerpt, options)};
}

double unexplained_share(const Solution& solution, const Excerpt& excerpt, AudioView outputs) {
  const std::vector<int> chosen = outputs_to_judge(solution);
  const int channel = solution.outputs[chosen[0]].channel;
  const AudioView microphone = excerpt.audio.channel(channel);
  if (std::ranges::all_of(chosen, [&](int output) { return solution.outputs[output].channel == channel; })) {
    Eigen::VectorXf rest = as_vector(microphone[0]);
    for (const int output : chosen) rest -= as_vector(outputs[output]);
    return std::min<double>(1, rest.squaredNorm() / (as_vector(microphone[0]).squaredNorm() + 1e-30));
  }
  // The outputs are at different microphones, so they must be filtered to add up to one.
  const Stft stft = Stft::lasting(std::min(1.0, microphone.seconds() / 20), microphone.rate(), 2);
  const Spectra sources = stft.analyse(outputs);
  Spectra heard = stft.analyse(microphone);
  Spectra explained = product(regression(heard, sources), sources);
  return std::min<double>(
      1, (as_array(heard) - as_array(explained)).square().sum() / (as_array(heard).square().sum() + 1e-30));
}

}  // namespace unmix
