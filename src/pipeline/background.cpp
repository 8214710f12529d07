#include "pipeline/background.hpp"

#include "core/as_vector.hpp"
#include "pipeline/requests.hpp"
#include "pipeline/to_model.hpp"
#include "room/bands.hpp"
#include "voice/speech_frames.hpp"

namespace unmix {
namespace {

// The expectation errs upwards: a talker needs this much to gain 3 dB. On music it is no guide at all.
constexpr double least_expected_gain_db = 5;

// A talker in loud noise can meet any two of these, but seldom all.
constexpr double deepest_noise_db = 8;
constexpr double most_kept_of_noise = 0.5;
constexpr double most_noise_beside_loudest = 0.125;

// An estimate of least error is unsure where its gain is between 0 and 1. The error that it expects there is its
// product with what it took out. It leaves in all rumble below 55 Hz, which is an error too.
double expected_gain_db(std::span<const float> microphone, std::span<const float> output, int rate) {
  const Eigen::VectorXf removed = as_vector(microphone) - as_vector(output);
  const Index block = rate / 110;
  const auto blocks = Eigen::MatrixXf::Map(output.data(), block, std::ssize(output) / block);
  const double rumble = blocks.colwise().sum().squaredNorm() / static_cast<double>(block);
  return decibels(1 + removed.squaredNorm() / (std::abs(removed.dot(as_vector(output))) + rumble + 1e-30));
}

// How far the sound of each source rises over its own background, in the mean over the low bands.
Eigen::ArrayXd depths_db(AudioView outputs, int width) {
  return Eigen::ArrayXd::NullaryExpr(outputs.channels() / width, [&](Index source) {
    const AudioView output = outputs.channel(static_cast<int>(source) * width);
    const Eigen::ArrayXXf powers = band_powers(low_spectra(output), 0, output.rate());
    const Index bands = std::min(low_bands, powers.cols());
    double sum = 0;
    for (Index band = 0; band < bands; ++band)
      sum += decibels(powers.col(band).mean() / (background(powers.col(band)) + 1e-30));
    return sum / static_cast<double>(bands);
  });
}

Eigen::ArrayXd energies_of(AudioView outputs, int width) {
  Eigen::ArrayXd energies = Eigen::ArrayXd::Zero(outputs.channels() / width);
  for (int output = 0; output < outputs.channels(); ++output)
    energies[output / width] += as_vector(outputs[output]).squaredNorm();
  return energies;
}

}  // namespace

std::vector<int> sources_besides_noise(AudioView outputs, int width, const std::function<Audio()>& post_filtered) {
  const Eigen::ArrayXd depths = depths_db(outputs, width);
  const Eigen::ArrayXd before = energies_of(outputs, width);
  const Eigen::ArrayXd kept = depths.minCoeff() < deepest_noise_db ? energies_of(post_filtered(), width) : before;
  std::vector<int> sources;
  for (int k = 0; k < depths.size(); ++k) {
    const bool is_noise = depths[k] < deepest_noise_db && kept[k] < most_kept_of_noise * before[k] &&
                          kept[k] < most_noise_beside_loudest * kept.maxCoeff();
    if (!is_noise) sources.push_back(k);
  }
  return sources;
}

bool drop_noise_sources(Solution& solution, const Excerpt& excerpt, AudioView outputs, const Options& options) {
  if (options.sources > 0 || options.method != Method::automatic || solution.sources < 2 ||
      strength_for(solution.summary, options) == 0)
    return false;
  const std::vector<int> sources = sources_besides_noise(
      outputs, outputs.channels() / solution.sources, [&] { return post_filtered_outputs_of(solution, excerpt, 1); });
  if (std::ssize(sources) == solution.sources) return false;
  reorder_sources(solution, sources);
  return true;
}

bool is_talker_freed_of_noise(const Solution& solution, const Excerpt& excerpt, const Options& options) {
  const double strength = strength_for(solution.summary, options);
  if (strength == 0 || options.dereverb || excerpt.useful < 2) return false;
  const Audio voice = post_filtered_outputs_of(solution, excerpt, strength);
  const AudioView microphone = excerpt.audio.channel(solution.outputs[0].channel);
  return expected_gain_db(microphone[0], voice[0], voice.rate()) > least_expected_gain_db &&
         gliding_share(speech_frames(voice)) > least_gliding_share;
}

}  // namespace unmix
