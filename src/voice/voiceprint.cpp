#include "voice/voiceprint.hpp"

#include <algorithm>
#include <vector>

#include "voice/features.hpp"
#include "voice/speech_frames.hpp"

namespace unmix {
namespace {

using Eigen::ArrayXf;

constexpr Index fewest_frames = 10;

// Without the bands that a codec or an earlier sample rate has emptied.
Index bands_with_sound(const ArrayXf& mean_power) {
  Index bands = mean_power.size();
  while (bands > voice_bandwidths.back() && mean_power[bands - 1] < 1e-7F * mean_power.maxCoeff()) --bands;
  return bands;
}

// The frames within 22 dB of the loud ones, and 5 dB above the quiet ones. The spectrum is half flattened first, so
// that fricatives count.
std::vector<Index> frames_with_speech(const Eigen::ArrayXXf& power, const ArrayXf& mean_power) {
  const ArrayXf levels = (power.colwise() / mean_power.sqrt()).colwise().sum();
  ArrayXf sorted = levels;
  std::sort(sorted.begin(), sorted.end());
  const Index few = std::min<Index>(levels.size() / 20, 25);
  const float threshold = std::max(sorted[sorted.size() - 1 - few] / 160, sorted[levels.size() / 20] * 3.2F);
  std::vector<Index> kept;
  for (Index t = 0; t < levels.size(); ++t) {
    if (levels[t] > threshold) kept.push_back(t);
  }
  return kept;
}

// Quantiles, in which a frame counts by how clearly it is voiced. They ignore the odd slip of an octave.
Eigen::Vector4d pitch_statistics(const SpeechFrames& frames, std::vector<Index> kept) {
  std::ranges::stable_sort(kept, {}, [&](Index t) { return frames.pitch[t]; });
  const ArrayXf salience = frames.salience(kept);
  ArrayXf below = (salience - 0.15F).max(1e-4F).min(0.3F);
  for (Index i = 1; i < below.size(); ++i) below[i] += below[i - 1];
  const auto quantile = [&](float share) {
    return frames.pitch[kept[(below < share * below[below.size() - 1]).count()]];
  };
  return {quantile(0.2F), quantile(0.5F), quantile(0.8F), salience.mean()};
}

}  // namespace

Voiceprint voiceprint_of(AudioView speech) {
  const SpeechFrames frames = speech_frames(speech);
  if (frames.power.rows() < voice_bandwidths.back() || frames.power.cols() < fewest_frames) return {};
  if (!frames.power.allFinite()) return {};
  const ArrayXf mean_power = frames.power.rowwise().mean() + 1e-12F;
  const Index bands = bands_with_sound(mean_power);
  const std::vector<Index> kept = frames_with_speech(frames.power.topRows(bands), mean_power.head(bands));
  if (std::ssize(kept) < fewest_frames) return {};

  const Eigen::ArrayXXf power = frames.power(Eigen::seqN(0, bands), kept);
  const ArrayXf floor = 0.003F * power.rowwise().mean() + 1e-12F;  // So that faint noise changes little.
  Eigen::MatrixXd levels = (power.colwise() + floor).log().cast<double>().matrix().transpose();
  const Eigen::VectorXd mean = levels.colwise().mean();
  levels.rowwise() -= mean.transpose();
  const auto count = static_cast<double>(kept.size());
  return {count * SpeechFrames::hop_seconds, pitch_statistics(frames, kept), mean,
          levels.transpose().lazyProduct(levels) / count};
}

}  // namespace unmix
