#include "clock/pair_signature.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/heartbeat.hpp"
#include "core/numbers.hpp"

namespace unmix {
namespace {

using std::numbers::pi;

constexpr int most_frames = 160;
constexpr int angles = PairSignature::angles;

Phases ripple_of(const Recording& file, int channel) {
  CrossPhase pair({file, channel}, {file, channel + 1});
  const int frames = std::min(most_frames, static_cast<int>(file.seconds() / pair.hop_seconds()));
  Phases sum(CrossPhase::bins);
  for (int frame = 0; frame < frames; ++frame) add(pair.frame(file.seconds() * (frame + 0.5) / frames, 0).phases, sum);
  constexpr Index reach = 4;
  Phases ripple(CrossPhase::bins);
  for (Index bin = reach; bin + reach < CrossPhase::bins; ++bin) {
    if (sum[bin - reach] == 0.0F || sum[bin + reach] == 0.0F) continue;
    ripple[bin] = (sum[bin] - (sum[bin - reach] + sum[bin + reach]) / 2.0F) / static_cast<float>(frames);
  }
  return ripple;
}

/// How many bins of the spectrogram lie at each angle, of those in which the two channels are in phase or opposed.
std::array<int, angles> count_angles(const Recording& file, int channel) {
  const Index size = nearest_fft_size(0.064 * file.rate());
  std::array spectra{Fft(size), Fft(size)};
  std::array<int, angles> counts{};
  const Index frames = std::min<Index>(most_frames, file.frames() / size);
  for (Index frame = 0; frame < frames; ++frame) {
    const Audio audio = file.excerpt(file.frames() * frame / frames, size);
    for (const int side : {0, 1}) {
      for (Index i = 0; i < size; ++i) {
        spectra[side].samples()[i] = audio[channel + side][i] * static_cast<float>(square(std::sin(pi * i / size)));
      }
      spectra[side].forward();
    }
    for (Index bin = 8; bin < std::min<Index>(256, size / 2); ++bin) {
      const std::complex<double> left = spectra[0].spectrum()[bin];
      const std::complex<double> right = spectra[1].spectrum()[bin];
      const std::complex<double> cross = left * std::conj(right);
      if (!(std::abs(cross.imag()) < 0.02 * std::abs(cross.real())) || std::isinf(cross.real())) continue;
      const double angle = std::atan2(std::abs(right), std::copysign(std::abs(left), cross.real()));
      ++counts[std::lround(angle / pi * angles) % angles];
    }
  }
  return counts;
}

std::bitset<angles> sharp_peaks(const std::array<int, angles>& counts) {
  const int total = std::accumulate(counts.begin(), counts.end(), 0);
  std::bitset<angles> peaks;
  for (int angle = 0; angle < angles; ++angle) {
    const auto beside = [&](int steps) {
      return std::max(counts[(angle + steps) % angles], counts[(angle + angles - steps) % angles]);
    };
    peaks[angle] = counts[angle] > std::max({total / 50, 50, beside(1) - 1, 3 * beside(4)});
  }
  // Hard left and hard right are where any two channels that share nothing lie.
  for (const int angle : {angles - 1, 0, 1, angles / 2 - 1, angles / 2, angles / 2 + 1}) peaks[angle] = false;
  return peaks;
}

}  // namespace

PairSignature::PairSignature(const Recording& file, int channel)
    : ripple_(ripple_of(file, channel)), pans_(sharp_peaks(count_angles(file, channel))) {
  heartbeat();
}

bool PairSignature::resembles(const PairSignature& other) const {
  const auto common = pans_ & (other.pans_ | other.pans_ << 1 | other.pans_ >> 1);
  if ((common & ~(common << 1)).count() >= 2) return true;
  constexpr double least_ripple = 0.003 * CrossPhase::bins;
  double agreement = 0;
  for (Index bin = 0; bin < CrossPhase::bins; ++bin) agreement += (ripple_[bin] * std::conj(other.ripple_[bin])).real();
  return agreement > 0.3 * std::sqrt((energy(ripple_) + least_ripple) * (energy(other.ripple_) + least_ripple));
}

}  // namespace unmix
