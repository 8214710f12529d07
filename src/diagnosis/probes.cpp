#include "diagnosis/probes.hpp"

#include <algorithm>

#include "core/as_vector.hpp"

namespace unmix {
namespace {

constexpr double lowest_hz = 200;
double highest_hz(int rate) { return std::min(4000.0, 0.42 * rate); }

/// The blocks in which some channel is within 20 dB of its usual peaks.
Marks sounding(const Blocks& blocks, const std::vector<int>& channels) {
  Marks marks = Marks::Constant(blocks.count(), false);
  for (const int c : channels) marks = marks || blocks.power.col(c) > 0.01 * blocks.loud(c);
  return marks;
}

Index centred_on(const Blocks& blocks, Index block, Index frames) {
  return block * blocks.frames + (blocks.frames - frames) / 2;
}

}  // namespace

Probes::Probes(const Recording& recording, const Blocks& blocks, const std::vector<int>& channels)
    : recording_(recording),
      spectra_(0.016, recording.rate()),
      first_bin_(spectra_.bin_of(lowest_hz)),
      bins_(spectra_.bin_of(highest_hz(recording.rate())) - first_bin_) {
  std::vector<Index> chosen = some_of(sounding(blocks, channels), 64);
  const std::size_t each = std::clamp<std::size_t>(64 / channels.size(), 2, 6);
  for (const int c : channels) {
    std::vector<Index> peaks = blocks.peaks(c);
    std::ranges::stable_sort(peaks, std::greater(), [&](Index block) { return blocks.power(block, c); });
    std::copy_n(peaks.begin(), std::min(each, peaks.size()), std::back_inserter(chosen));
  }
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  for (const Index block : chosen) {
    const Audio audio =
        recording.excerpt(firsts_.emplace_back(centred_on(blocks, block, spectra_.frames())), spectra_.frames());
    Eigen::MatrixXcd& all = all_.emplace_back(Eigen::MatrixXcd::Zero(bins_, recording.channels()));
    for (const int c : channels) all.col(c) = spectra_.of(audio[c]).segment(first_bin_, bins_);
  }
}

Eigen::MatrixXcd Probes::powers_of(Index probe, int channel, Index lag) {
  Audio audio = recording_.excerpt(firsts_[probe] + lag, spectra_.frames());
  auto samples = as_vector(audio[channel]).array();
  const float peak = std::max(samples.abs().maxCoeff(), 1e-30F);
  samples /= peak;
  Eigen::MatrixXcd powers(bins_, 3);
  for (auto column : powers.colwise()) {
    column = double{peak} * spectra_.of(audio[channel]).segment(first_bin_, bins_);
    samples = (samples.abs() > 1e-3F).select(samples.cube(), 0);
  }
  return powers;
}

// GCC-PHAT of each channel with the sum of the others.
std::vector<std::vector<Index>> likely_lags(const Recording& recording, const Blocks& blocks,
                                            const std::vector<int>& channels) {
  constexpr double least_coherence = 0.12;
  FrameSpectra spectra(0.6, recording.rate());
  const Index first = spectra.bin_of(lowest_hz);
  const Index bins = spectra.bin_of(highest_hz(recording.rate())) - first;
  const std::vector<Index> places = some_of(sounding(blocks, channels), 6);
  Eigen::ArrayXXcd cross = Eigen::ArrayXXcd::Zero(bins, std::ssize(channels));
  Eigen::ArrayXXcd phases(bins, cross.cols());
  for (const Index block : places) {
    const Audio audio = recording.excerpt(centred_on(blocks, block, spectra.frames()), spectra.frames());
    for (Index k = 0; k < cross.cols(); ++k) phases.col(k) = spectra.of(audio[channels[k]]).segment(first, bins);
    phases *= (phases.abs2() + 1e-300).rsqrt();
    const Eigen::ArrayXcd sum = phases.rowwise().sum();
    for (Index k = 0; k < cross.cols(); ++k) cross.col(k) += phases.col(k) * (sum - phases.col(k)).conjugate();
  }

  std::vector<std::vector<Index>> lags(recording.channels(), {0});
  Fft fft(spectra.frames());
  const Index reach = recording.rate() / 5;
  const Index lobe = recording.rate() / 1000;
  for (Index k = 0; k < cross.cols(); ++k) {
    std::fill_n(fft.spectrum(), fft.bins(), 0.0F);
    Eigen::ArrayXcf::Map(fft.spectrum() + first, bins) = cross.col(k).cast<std::complex<float>>();
    fft.inverse();
    Eigen::ArrayXf heights(2 * reach + 1);
    heights << Eigen::ArrayXf::Map(fft.samples() + fft.size() - reach, reach),
        Eigen::ArrayXf::Map(fft.samples(), reach + 1);
    // The highest peak may be that of the other side of a stereo mix.
    for (int peak = 0; peak < 2; ++peak) {
      Index at = 0;
      if (heights.maxCoeff(&at) <= least_coherence * static_cast<double>(2 * bins * std::ssize(places))) break;
      if (at != reach) lags[channels[k]].push_back(at - reach);
      Range{at, 1}.widened(lobe).within({0, heights.size()}).of(heights) = 0;
    }
  }
  return lags;
}

}  // namespace unmix
