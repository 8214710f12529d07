#include "report/charts.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/parallel.hpp"
#include "kernels/moments.hpp"

namespace unmix::report {
namespace {

/// The sum over frames of a conj(b), for each bin.
std::vector<std::complex<double>> cross_spectrum(const Spectra& spectra, int a, int b) {
  std::vector<std::complex<double>> sums;
  for (Index tile = 0; tile < spectra.tiles(); ++tile) {
    using Lanes = Eigen::Array<float, tile_bins, 1>;
    Lanes real = Lanes::Zero();
    Lanes imaginary = Lanes::Zero();
    for (Index frame = 0; frame < spectra.columns(); ++frame) {
      const auto part = [&](int row, Index which) {
        return Lanes::Map(spectra.at(row, tile, frame) + which * tile_bins);
      };
      real += part(a, 0) * part(b, 0) + part(a, 1) * part(b, 1);
      imaginary += part(a, 1) * part(b, 0) - part(a, 0) * part(b, 1);
    }
    for (Index lane = 0; lane < tile_bins; ++lane) sums.emplace_back(real[lane], imaginary[lane]);
  }
  sums.resize(spectra.bins());
  return sums;
}

/// Where the inverse transform of `spectrum` peaks, to an eighth of a sample.
double peak_lag(const std::vector<std::complex<double>>& spectrum) {
  constexpr Index fineness = 8;
  Fft fft(2 * (std::ssize(spectrum) - 1) * fineness);
  std::fill(std::ranges::copy(spectrum, fft.spectrum()).out, fft.spectrum() + fft.bins(), 0.0F);
  fft.inverse();
  const std::span samples(fft.samples(), fft.size());
  const Index peak =
      std::ranges::max_element(samples, {}, [](float value) { return std::abs(value); }) - samples.begin();
  return static_cast<double>(peak < fft.size() / 2 ? peak : peak - fft.size()) / fineness;
}

}  // namespace

Distribution distribution(std::span<const float> samples) {
  Distribution result{std::vector<double>(Distribution::bins)};
  const auto count = static_cast<double>(samples.size());
  const double deviation = std::sqrt(kernels::moments(samples.data(), std::ssize(samples)).squares / count);
  if (deviation == 0) return result;

  constexpr double fine_width = 0.1;
  constexpr int fine_bins = 401;
  constexpr double width = 2 * Distribution::reach / (Distribution::bins - 1);
  std::vector<int> fine(fine_bins);
  double fourth_powers = 0;
  for (const float sample : samples) {
    const double value = sample * (1 / deviation);
    fourth_powers += square(square(value));
    ++fine[static_cast<int>(std::clamp(value * (1 / fine_width) + fine_bins / 2.0, 0.0, fine_bins - 1.0))];
    const double bin = value * (1 / width) + Distribution::bins / 2.0;
    if (bin >= 0 && bin < Distribution::bins) result.density[static_cast<int>(bin)] += 1 / (count * width);
  }
  result.kurtosis = fourth_powers / count - 3;
  result.negentropy = std::log(2 * std::numbers::pi * std::numbers::e) / 2;
  for (const int hits : fine) {
    if (hits > 0) result.negentropy += hits / count * std::log(hits / count / fine_width);
  }
  return result;
}

std::vector<int> loudest_pair(AudioView audio) {
  std::vector<int> channels(audio.channels());
  std::iota(channels.begin(), channels.end(), 0);
  std::vector<double> energies(channels.size());
  for (const int channel : channels)
    energies[channel] = kernels::moments(audio[channel].data(), audio.frames()).squares;
  std::ranges::stable_sort(channels, std::greater(), [&](int channel) { return energies[channel]; });
  channels.resize(std::min(2, audio.channels()));
  std::ranges::sort(channels);
  return channels;
}

std::string spectrogram(const Spectra& spectra, int row, int rate) {
  constexpr double range_db = 64;
  constexpr double loud_db = 2;
  const double bin_hertz = rate / 2.0 / static_cast<double>(spectra.bins() - 1);
  const auto edge = [&](int band) { return 700 * (std::pow(1 + rate / 1400.0, 1.0 * band / spectrogram_bands) - 1); };
  std::string pixels(spectra.columns() * spectrogram_bands, '\0');
  std::vector<float> powers(spectra.columns());
  for (int band = 0; band < spectrogram_bands; ++band) {
    const Index first = std::lround(edge(band) / bin_hertz);
    const Index end = std::max<Index>(first + 1, std::lround(edge(band + 1) / bin_hertz));
    const double lift = std::max(edge(band), 100.0) / 500;
    const auto scale = static_cast<float>(std::sqrt(lift / static_cast<double>(end - first)));
    std::ranges::fill(powers, 1e-30F);
    for (Index bin = first; bin < end; ++bin) {
      for (Index frame = 0; frame < spectra.columns(); ++frame)
        powers[frame] += std::norm(spectra.get(row, bin, frame) * scale);
    }
    for (Index frame = 0; frame < spectra.columns(); ++frame) {
      const double level = 1 + (10 / std::numbers::ln10 * std::log(powers[frame]) - loud_db) / range_db;
      pixels[frame * spectrogram_bands + band] = static_cast<char>(static_cast<int>(255 * std::clamp(level, 0.0, 1.0)));
    }
  }
  return pixels;
}

Paths paths(const Spectra& spectra, int microphones, int rate) {
  const int sources = spectra.rows() - microphones;
  std::vector<std::vector<std::complex<double>>> powers(spectra.rows());
  parallel_for(spectra.rows(),
               [&](Index row) { powers[row] = cross_spectrum(spectra, static_cast<int>(row), static_cast<int>(row)); });
  Paths found{Eigen::MatrixXd::Zero(microphones, sources), Eigen::MatrixXd::Zero(microphones, sources)};
  parallel_for(Index{microphones} * sources, [&](Index pair) {
    const auto microphone = static_cast<int>(pair / sources);
    const auto source = static_cast<int>(pair % sources);
    auto cross = cross_spectrum(spectra, microphone, microphones + source);
    double sent = 0;
    double received = 0;
    for (Index bin = 0; bin < spectra.bins(); ++bin) {
      const double own = powers[microphones + source][bin].real();
      const double both = own * powers[microphone][bin].real();
      sent += own;
      received += own > 0 ? std::norm(cross[bin]) / own : 0;
      cross[bin] *= both > 0 ? 1 / std::sqrt(both) : 0;  // Every band counts by its coherence, not by its power.
    }
    if (received == 0) return;
    found.gains(microphone, source) = std::sqrt(received / sent);
    found.delays_seconds(microphone, source) = peak_lag(cross) / rate;
  });
  return found;
}

}  // namespace unmix::report
