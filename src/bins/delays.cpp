#include "bins/delays.hpp"

#include <numeric>

#include "bins/whitening.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"

namespace unmix {
namespace {

constexpr double frame_seconds = 0.064;

// Each bin whitened by a real matrix, which magnifies the small differences between neighbouring microphones.
Spectra whiten_by_real_matrices(const Spectra& spectra, BinMatrices covariances) {
  for (Index at = tile_bins; at < std::ssize(covariances.values()); at += kernels::complex_cell) {
    std::fill_n(&covariances.values()[at], tile_bins, 0.0F);
  }
  return product(principal_components(covariances, 2).whiten, spectra);
}

// How much a point's cross-spectrum counts, and the most that its imaginary part could then be.
struct Vote {
  Cell weight;
  Cell most;
};

// Gains alone leave the cross-spectrum of two rows real, but for chance. Chance differs between two halves of the
// frames, while a delay shows in both; so the product of the halves' imaginary parts is near 0 only without delays.
// `vote` takes the two rows' powers. `doubt` counts as votes for no delay, and `says` weighs the bins.
template <class Voting>
double agreement(const Spectra& spectra, int first_row, const RealGrid& says, float doubt, const Voting& vote) {
  const Index run = std::clamp<Index>(spectra.columns() / 8, 2, 8);
  std::vector<float> sums(spectra.tiles());
  for_tiles(spectra.tiles(), [&](Index tile) {
    const auto a = tile_of(spectra, first_row, tile);
    const auto b = tile_of(spectra, first_row + 1, tile);
    std::array<Cell, 2> imaginary{Cell::Zero(), Cell::Zero()};
    std::array<Cell, 2> most{Cell::Constant(doubt), Cell::Constant(doubt)};
    for (Index t = 0; t < spectra.columns(); ++t) {
      if (t % run == 0) continue;  // It overlaps the other half.
      const auto power = [&](const auto& row) -> Cell { return row.col(2 * t).square() + row.col(2 * t + 1).square(); };
      const Vote cast = vote(tile, power(a), power(b));
      imaginary[t / run % 2] += cast.weight * (a.col(2 * t + 1) * b.col(2 * t) - a.col(2 * t) * b.col(2 * t + 1));
      most[t / run % 2] += cast.most;
    }
    sums[tile] = (Cell::Map(says.at(0, tile)) * imaginary[0] / most[0] * imaginary[1] / most[1]).sum();
  });
  return std::reduce(sums.begin(), sums.end()) / std::reduce(says.values().begin(), says.values().end());
}

// Between microphones that hear much the same. Loud points count little more than middling ones, and hiss less.
bool has_plain_delays(const Spectra& spectra, const BinMatrices& covariances, const RealGrid& says) {
  const auto vote = [](Index /*tile*/, const Cell& a, const Cell& b) {
    const Cell weight = (a + b + 4).inverse();
    return Vote{2 * weight, weight * (a + b)};
  };
  return agreement(whiten_by_real_matrices(spectra, covariances), 0, says, 1e-3F, vote) >
         0.004 + 0.6 / static_cast<double>(spectra.columns());
}

// Bleed can be too faint for that. Where a track is 20 dB above its neighbour, the phase between them still tells.
bool has_faint_delays(const Spectra& spectra, const BinMatrices& covariances, const RealGrid& says, int track) {
  const auto vote = [&](Index tile, const Cell& own, const Cell& other) {
    const auto scale_of = [&](int row) -> Cell {
      return (Cell::Map(covariances.at(row, tile, row)) + 1e-15F).inverse();
    };
    const Cell a = own * scale_of(track);
    const Cell b = other * scale_of(track + 1);
    const Cell lopsided = (1 - 50 * a.min(b) / (a.max(b) + 1e-9F)).max(0) * (a + b) / (a + b + 0.3F);
    return Vote{lopsided * (own * other + 1e-30F).rsqrt(), lopsided};
  };
  // In a dense mix few points are lopsided, and if it is made of loops, they agree by chance.
  return agreement(spectra, track, says, 3 + 0.02F * static_cast<float>(spectra.columns()), vote) > 0.008;
}

}  // namespace

bool has_delays(AudioView audio) {
  if (audio.channels() < 2) return false;
  const Spectra spectra =
      Stft::of_seconds(frame_seconds, audio.rate(), 2).analyse(audio.channel(0, std::min(audio.channels(), 8)));
  const BinMatrices covariances = covariance(spectra, spectra);
  // Loud bins count more, but not so much that a few held notes decide.
  RealGrid says(1, spectra.bins(), 1, 0);
  for (Index bin = 1; bin < spectra.bins(); ++bin) says.set(0, bin, 0, std::pow(covariances.get(0, bin).real(), 0.25F));
  bool found = has_plain_delays(spectra, covariances, says);
  for (int track = 0; !found && track + 1 < spectra.rows(); ++track) {
    found = has_faint_delays(spectra, covariances, says, track);
  }
  return found;
}

}  // namespace unmix
