#include "tracks/level_probes.hpp"

#include "core/parallel.hpp"
#include "core/statistics.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

constexpr Index probe_frames = 4;
constexpr Index earlier_frames = 3;  // By which a rise is told.
constexpr Index lowest_bin = 6;

Index count_for(const Recording& audio, Index hop) {
  const Index most = std::clamp(6000 / audio.channels(), 300, 1500);
  return std::min(most, audio.frames() / (probe_frames * hop));
}

using Magnitudes = Eigen::Array<float, tile_bins, earlier_frames + probe_frames>;

Magnitudes magnitudes_of(const Spectra& spectra, int channel, Index tile) {
  const auto cells = tile_of(spectra, channel, tile);
  Magnitudes magnitudes;
  for (Index t = 0; t < magnitudes.cols(); ++t)
    magnitudes.col(t) = (cells.col(2 * t).square() + cells.col(2 * t + 1).square()).sqrt();
  if (tile == 0) magnitudes.topRows(lowest_bin) = 0;
  return magnitudes;
}

Eigen::Array<float, tile_bins, probe_frames> rises_of(const Magnitudes& magnitudes) {
  constexpr float margin = 1.4F;
  const auto earlier = magnitudes.leftCols<probe_frames>().max(magnitudes.middleCols<probe_frames>(1));
  return (magnitudes.rightCols<probe_frames>() - margin * earlier).max(0);
}

// Adds to `sum` the phase by which a channel lags `from`, at the points where that rises and is `share` ahead of it.
void add_phases(const Spectra& spectra, int from, int channel, double share, Spectra& sum) {
  const auto amplitude = static_cast<float>(std::sqrt(share));
  for (Index tile = 0; tile < spectra.tiles(); ++tile) {
    const Magnitudes first = magnitudes_of(spectra, from, tile);
    const Magnitudes second = magnitudes_of(spectra, channel, tile);
    const auto rises = rises_of(first);
    const auto a = tile_of(spectra, from, tile);
    const auto b = tile_of(spectra, channel, tile);
    for (Index t = earlier_frames; t < spectra.columns(); ++t) {
      const Cell scale =
          rises.col(t - earlier_frames) / (first.col(t) + 1e-10F) / (first.col(t) * second.col(t) + 1e-20F);
      const Cell weight = (second.col(t) < amplitude * first.col(t)).select(scale, 0);
      auto cell = tile_of(sum, channel, tile);
      cell.col(0) += weight * (b.col(2 * t) * a.col(2 * t) + b.col(2 * t + 1) * a.col(2 * t + 1));
      cell.col(1) += weight * (b.col(2 * t + 1) * a.col(2 * t) - b.col(2 * t) * a.col(2 * t + 1));
    }
  }
}

// Sums of magnitudes, in which no single partial decides.
std::array<float, LevelProbes::measures> measure(const Spectra& spectra, int channel) {
  float level = 0;
  float onsets = 0;
  for (Index tile = 0; tile < spectra.tiles(); ++tile) {
    const Magnitudes magnitudes = magnitudes_of(spectra, channel, tile);
    level += magnitudes.sum();
    onsets += rises_of(magnitudes).sum();
  }
  return {square(level) + 1e-20F, square(onsets) + 1e-20F};
}

std::vector<Index> loud_among(const Eigen::ArrayXf& powers, double share) {
  std::vector<float> known;
  std::ranges::copy_if(powers, std::back_inserter(known), [](float power) { return std::isfinite(power); });
  if (known.empty()) return {};
  const float least =
      std::max({quantile(known, share), (share > 0 ? 2 : 4) * quantile(known, 0.05), 1e-3F * quantile(known, 0.99)});
  std::vector<Index> loud;
  for (Index probe = 0; probe < powers.size(); ++probe) {
    if (powers[probe] > least) loud.push_back(probe);
  }
  return loud;
}

}  // namespace

double low_end(std::vector<float> values) {
  constexpr std::size_t most_strays = 12;
  std::erase_if(values, [](float value) { return std::isnan(value); });
  if (values.size() < 3) return HUGE_VAL;
  const auto place = values.begin() + static_cast<Index>(std::min(1 + values.size() / 20, most_strays));
  std::ranges::nth_element(values, place);
  return *place;
}

LevelProbes::LevelProbes(const Recording& audio, const std::vector<Fault>& faults)
    : audio_(audio),
      stft_(Stft::of_seconds(0.064, audio.rate(), 4)),
      hop_(stft_.size() / 2),
      bins_(std::min<Index>(14, stft_.bins() / tile_bins) * tile_bins) {
  powers_.fill(Eigen::ArrayXXf(count_for(audio, hop_), audio.channels()));
  parallel_for(count(), [&](Index probe) {
    const Spectra spectra = spectra_of(probe);
    for (int channel = 0; channel < audio.channels(); ++channel) {
      const auto found = measure(spectra, channel);
      for (int m = 0; m < measures; ++m) powers_[m](probe, channel) = found[m];
    }
    if (start_of(probe) + probe_frames * hop_ > audio.frames()) {
      for (Eigen::ArrayXXf& powers : powers_) powers.row(probe) = NAN;
    }
    for (const Fault& fault : faults) {
      const Index first = start_of(probe) - earlier_frames * hop_;
      if (fault.end <= first || fault.first >= start_of(probe) + (probe_frames + 1) * hop_) continue;
      for (Eigen::ArrayXXf& powers : powers_) powers(probe, fault.channel) = NAN;
    }
  });
  for (int m = 0; m < measures; ++m) {
    for (int channel = 0; channel < audio.channels(); ++channel)
      loud_[m].push_back(loud_among(power(m, channel), m * 0.55));
  }
}

Index LevelProbes::start_of(Index probe) const { return audio_.frames() * probe / count(); }

Spectra LevelProbes::spectra_of(Index probe) const {
  constexpr Index frames = earlier_frames + probe_frames;
  const Audio audio = audio_.excerpt(start_of(probe) - earlier_frames * hop_, (frames + 1) * hop_);
  Spectra spectra(audio.channels(), bins_, frames);
  Fft fft(stft_.size());
  for (int channel = 0; channel < audio.channels(); ++channel) {
    for (Index t = 0; t < frames; ++t) {
      stft_.load_frame(audio[channel], 2 * t + 3, fft);
      fft.forward_to(spectra.at(channel, 0, t), spectra.tile_stride(), spectra.tiles());
    }
  }
  return spectra;
}

double LevelProbes::least_ratio(int measure, int from, int to) const {
  std::vector<float> ratios;
  for (const Index probe : loud(measure, from))
    ratios.push_back(power(measure, to)[probe] / power(measure, from)[probe]);
  return low_end(std::move(ratios));
}

Eigen::ArrayXd LevelProbes::delays_after(int from, const std::vector<Index>& chosen,
                                         const Eigen::ArrayXd& shares) const {
  constexpr double beyond_chance = 5;
  Fft fft(2048);
  Spectra phases(audio_.channels(), bins_, 1, 0);
  for (const Index probe : chosen) {
    const Spectra spectra = spectra_of(probe);
    for (int channel = 0; channel < spectra.rows(); ++channel) {
      if (shares[channel] > 0) add_phases(spectra, from, channel, shares[channel], phases);
    }
  }
  return Eigen::ArrayXd::NullaryExpr(audio_.channels(), [&](Index channel) -> double {
    std::fill_n(fft.spectrum(), fft.bins(), 0);
    for (Index bin = 0; bin < bins_; ++bin) {
      const std::complex<float> sum = phases.get(static_cast<int>(channel), bin);
      fft.spectrum()[bin] = sum / std::sqrt(std::abs(sum) + 1e-20F);
    }
    fft.inverse();
    const auto correlation = Eigen::ArrayXf::Map(fft.samples(), fft.size()).abs();
    Index peak = 0;
    if (!(correlation.maxCoeff(&peak) > beyond_chance * std::sqrt(correlation.square().mean()))) return NAN;
    const double turn = std::remainder(static_cast<double>(peak) / static_cast<double>(fft.size()), 1);
    return turn * static_cast<double>(stft_.size()) / audio_.rate();
  });
}

}  // namespace unmix
