#include "voice/speech_frames.hpp"

#include <numbers>
#include <vector>

#include "core/as_vector.hpp"
#include "core/numbers.hpp"
#include "spectral/fft.hpp"
#include "unmix/resample.hpp"

namespace unmix {
namespace {

using Eigen::ArrayXf;

constexpr int rate = 16000;
constexpr Index size = 1024;
constexpr Index window_size = 768;
constexpr Index hop = 320;
constexpr double hz_per_bin = double{rate} / size;
static_assert(hop == SpeechFrames::hop_seconds * rate);

struct MelBand {
  Index first_bin;
  ArrayXf weights;
};

std::vector<MelBand> mel_bands_below(double top_hz) {
  const auto corner = [](Index i) {
    const double share = static_cast<double>(i) / (SpeechFrames::mel_bands + 1);
    return (760 * std::pow(8300.0 / 760, share) - 700) / hz_per_bin;
  };
  std::vector<MelBand> bands;
  for (Index i = 0; i < SpeechFrames::mel_bands && corner(i + 2) * hz_per_bin <= top_hz; ++i) {
    const auto first = static_cast<Index>(corner(i)) + 1;
    const auto last = static_cast<Index>(corner(i + 2));
    const Eigen::ArrayXd bins = Eigen::ArrayXd::LinSpaced(last - first + 1, first, last);
    const Eigen::ArrayXd rising = (bins - corner(i)) / (corner(i + 1) - corner(i));
    bands.push_back({first, rising.min((corner(i + 2) - bins) / (corner(i + 2) - corner(i + 1))).cast<float>()});
  }
  return bands;
}

// The peak of the autocorrelation of a flattened spectrum. Flattening keeps a formant, or a resonance of the room, from
// passing for the pitch.
class PitchFinder {
 public:
  // The pitch and its salience.
  std::pair<float, float> find(const ArrayXf& power) {
    magnitude_.segment<bins>(reach) = power.head<bins>().sqrt().sqrt();
    Eigen::Array<float, bins, 1> envelope = Eigen::Array<float, bins, 1>::Constant(1e-10F);
    for (Index shift = 0; shift <= 2 * reach; ++shift) envelope += magnitude_.segment<bins>(shift);
    auto spectrum = Eigen::ArrayXcf::Map(fft_.spectrum(), fft_.bins());
    spectrum.setZero();
    spectrum.head<bins>().real() = (magnitude_.segment<bins>(reach) / envelope * (2 * reach + 1) - 1) * taper_;
    fft_.inverse();

    const float* const correlation = fft_.samples();
    const Index lag = std::max_element(correlation + rate / 420, correlation + rate / 62) - correlation;
    const float bend = 2 * correlation[lag] - correlation[lag - 1] - correlation[lag + 1];
    const float offset = std::clamp((correlation[lag + 1] - correlation[lag - 1]) / (2 * bend + 1e-10F), -0.5F, 0.5F);
    return {std::log2(rate / 100.0F / (static_cast<float>(lag) + offset)),
            std::clamp(correlation[lag] / taper_.sum(), 0.0F, 1.0F)};
  }

 private:
  static constexpr Index bins = 128;  // 2 kHz, which every sample rate holds.
  static constexpr Index reach = 10;

  Fft fft_{size};
  ArrayXf magnitude_ = ArrayXf::Zero(bins + 2 * reach);
  ArrayXf taper_ = ArrayXf::LinSpaced(bins, 1, 0) * (ArrayXf::LinSpaced(bins, 0, bins - 1) / 3 - 1).max(0).min(1);
};

}  // namespace

SpeechFrames speech_frames(AudioView speech) {
  const Audio resampled = speech.rate() == rate ? Audio() : resample(speech.channel(0), rate);
  const auto samples = as_vector(speech.rate() == rate ? speech[0] : resampled[0]).array();
  const Index count = samples.size() < window_size ? 0 : (samples.size() - window_size) / hop + 1;
  const std::vector<MelBand> bands = mel_bands_below(0.48 * speech.rate());
  SpeechFrames frames{Eigen::ArrayXXf(std::ssize(bands), count), ArrayXf(count), ArrayXf(count)};
  if (count == 0) return frames;

  const ArrayXf window = ArrayXf::LinSpaced(window_size, 0, std::numbers::pi_v<float>).sin().square() /
                         std::max(samples.abs().maxCoeff(), 1e-20F);
  Fft fft(size);
  PitchFinder pitch;
  auto frame = ArrayXf::Map(fft.samples(), size);
  ArrayXf power(fft.bins());
  for (Index t = 0; t < count; ++t) {
    frame << samples.segment(t * hop, window_size) * window, ArrayXf::Zero(size - window_size);
    fft.forward();
    power = Eigen::ArrayXcf::Map(fft.spectrum(), fft.bins()).abs2();
    for (Index b = 0; b < std::ssize(bands); ++b)
      frames.power(b, t) = (power.segment(bands[b].first_bin, bands[b].weights.size()) * bands[b].weights).sum();
    std::tie(frames.pitch[t], frames.salience[t]) = pitch.find(power);
  }
  return frames;
}

double gliding_share(const SpeechFrames& frames) {
  const Index steps = std::max<Index>(0, frames.pitch.size() - 1);
  const Eigen::ArrayXf octaves = (frames.pitch.tail(steps) - frames.pitch.head(steps)).abs();
  const auto pitched = frames.salience.tail(steps).min(frames.salience.head(steps)) > 0.3F;
  return static_cast<double>((pitched && octaves > 0.01F && octaves < 0.12F).count()) /
         static_cast<double>(pitched.count() + 10);
}

}  // namespace unmix
