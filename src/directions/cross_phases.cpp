#include "directions/cross_phases.hpp"

#include <algorithm>
#include <limits>

#include "core/as_vector.hpp"
#include "core/statistics.hpp"

namespace unmix::directions {
namespace {

constexpr double frame_seconds = 0.016;
constexpr int hops_per_frame = 4;
constexpr Index hops_before = 3;  // How far back the frame lies that an onset must rise above.
constexpr int most_onsets = 3;
constexpr float least_rise = 1.5F;
constexpr float echo = 2;  // How much of the earlier power may linger.
constexpr double highest_hz = 7000;
constexpr Index first_bin = 6;           // Lower down, echo and noise are the same on every microphone.
constexpr float least_significance = 3;  // In standard deviations.
constexpr Index lags = 512;              // In a frame: about four to a period of the highest frequency.
constexpr float tiny = 1e-30F;

// The columns of the spectra.
enum Column : Index { now, before, own_microphone, first_microphone };

}  // namespace

GccPhat::GccPhat(const Recording& recording, std::vector<int> microphones, int own)
    : recording_(recording),
      microphones_(std::move(microphones)),
      own_(own),
      stft_(Stft::of_seconds(frame_seconds, recording.rate(), hops_per_frame)),
      fft_(stft_.size()),
      correlation_(lags),
      bins_(std::min(stft_.bins() - 1,
                     static_cast<Index>(highest_hz * static_cast<double>(stft_.size()) / recording.rate()))),
      heard_(recording.channels(), stft_.size(), recording.rate()),
      real_(bins_, first_microphone + std::ssize(microphones_)),
      imaginary_(bins_, real_.cols()) {}

CrossPhases GccPhat::silence() const {
  const Eigen::ArrayXXf zeros = Eigen::ArrayXXf::Zero(bins_, std::ssize(microphones_) - 1);
  return {zeros, zeros};
}

// Where those frames start whose middles rise most above what came before. The treble tells most of a delay, so the
// power is that of the differences between samples.
std::vector<Index> GccPhat::onsets_in(std::span<const float> output) const {
  const Index hop = stft_.hop();
  Eigen::ArrayXf powers((std::ssize(output) - 1) / hop);
  const Index count = powers.size() - hops_before - hops_per_frame + 1;
  if (count <= 0) return {};
  for (Index at = 0; at < powers.size(); ++at)
    powers[at] =
        (as_vector(output.subspan(at * hop + 1, hop)) - as_vector(output.subspan(at * hop, hop))).squaredNorm();
  const float faint = 0.02F * powers.mean() + tiny;
  Eigen::ArrayXf rises(count);
  for (Index at = 0; at < count; ++at)
    rises[at] = powers.segment<2>(at + hops_before + 1).mean() / (powers.segment(at, hops_before + 1).mean() + faint);
  std::vector<Index> starts;
  for (Index at = 0; std::ssize(starts) < most_onsets && rises.maxCoeff(&at) > least_rise;) {
    starts.push_back((at + hops_before) * hop);
    const Index from = std::max<Index>(0, at - 2);
    rises.segment(from, std::min(at + 3, count) - from).setZero();
  }
  return starts;
}

void GccPhat::transform(std::span<const float> samples, Index column) {
  stft_.load_frame(samples, hops_per_frame - 1, fft_);
  fft_.forward();
  const Eigen::Map<const Eigen::ArrayXcf> spectrum(fft_.spectrum(), bins_);
  real_.col(column) = spectrum.real();
  imaginary_.col(column) = spectrum.imag();
}

// A bin counts as far as it is new and the source's own, and not by its loudness.
void GccPhat::add_onset(std::span<const float> output, Index start, Index first, CrossPhases& phases) {
  recording_.read(first + start, heard_);
  transform(output.subspan(start), now);
  transform(output.subspan(start - hops_before * stft_.hop()), before);
  for (Index m = 0; m < std::ssize(microphones_); ++m) transform(heard_[microphones_[m]], first_microphone + m);
  Index mixture = first_microphone + index_of(microphones_, own_);
  if (mixture == real_.cols()) transform(heard_[own_], mixture = own_microphone);

  const auto x = [&](Index column) { return real_.col(column); };
  const auto y = [&](Index column) { return imaginary_.col(column); };
  const auto power = [&](Index column) { return x(column).square() + y(column).square() + tiny; };
  const auto others = (x(mixture) - x(now)).square() + (y(mixture) - y(now)).square();
  Eigen::ArrayXf weights = (power(now) / (power(now) + others)).max(1e-3F).square().square() *
                           (1 - echo * power(before) / power(now)).max(0);
  weights.head(first_bin).setZero();
  phases.squared_weights += weights.square().sum();
  weights /= power(first_microphone).sqrt();
  Eigen::ArrayXf scale(bins_);
  for (Index m = 0; m < phases.real.cols(); ++m) {
    const Index other = first_microphone + 1 + m;
    scale.head(bins_) = weights / power(other).sqrt();  // On ARM, GCC warns of the code that could resize it.
    phases.real.col(m) += scale * (x(other) * x(first_microphone) + y(other) * y(first_microphone));
    phases.imaginary.col(m) += scale * (y(other) * x(first_microphone) - x(other) * y(first_microphone));
  }
}

CrossPhases GccPhat::listen(std::span<const float> output, Index first) {
  CrossPhases phases = silence();
  for (const Index start : onsets_in(output)) add_onset(output, start, first, phases);
  return phases;
}

Eigen::ArrayXf GccPhat::delays_of(const CrossPhases& phases) {
  const Index size = correlation_.size();
  const double lag_seconds = static_cast<double>(stft_.size()) / recording_.rate() / static_cast<double>(size);
  const Index reach = std::min(size / 2 - 2, static_cast<Index>(longest_delay_seconds / lag_seconds));
  // What unrelated sounds would give, whose neighbouring bins the window makes alike. The 1 keeps a few faint bins
  // from counting for much.
  const float chance = 2 * std::sqrt(phases.squared_weights + 1);
  Eigen::ArrayXf delays = Eigen::ArrayXf::Constant(phases.real.cols(), std::numeric_limits<float>::quiet_NaN());
  Eigen::Map<Eigen::ArrayXcf> spectrum(correlation_.spectrum(), correlation_.bins());
  const Eigen::Map<const Eigen::ArrayXf> circular(correlation_.samples(), size);
  Eigen::ArrayXf fits(2 * reach + 1);
  for (Index m = 0; m < delays.size(); ++m) {
    spectrum.setZero();
    spectrum.head(bins_).real() = phases.real.col(m);
    spectrum.head(bins_).imag() = phases.imaginary.col(m);
    correlation_.inverse();
    fits.head(reach) = circular.tail(reach);
    fits.tail(reach + 1) = circular.head(reach + 1);
    if (-fits.minCoeff() > 1.25F * fits.maxCoeff()) fits = -fits;  // A microphone wired the other way round.
    const float peak = fits.maxCoeff();
    const Index at = std::find(fits.data(), fits.data() + fits.size(), peak) - fits.data();
    if (!(peak > least_significance * chance) || at == 0 || at >= 2 * reach) continue;
    const float between = (fits[at + 1] - fits[at - 1]) / (2 * (2 * peak - fits[at - 1] - fits[at + 1]));
    delays[m] = static_cast<float>((static_cast<double>(at - reach) + between) * lag_seconds);
  }
  return delays;
}

}  // namespace unmix::directions
