#include "room/directions.hpp"

#include "bins/arrival.hpp"
#include "bins/whitening.hpp"
#include "kernels/demixing.hpp"
#include "room/bands.hpp"

namespace unmix {
namespace {

constexpr int most_microphones = 4;
constexpr Index first_bin = 6;  // Above the rumble.

// Stacked. Each point counts as far as it is an onset and the output's own, and hardly by its loudness.
BinMatrices onset_covariances(const RealGrid& separated, const Spectra& white) {
  const RealGrid heard = powers_of(white);
  BinMatrices covariances(separated.rows() * white.rows(), white.bins(), white.rows());
  for_tiles(white.tiles(), [&](Index tile) {
    const Tile power = total_of(heard, tile);
    const Tile onset = bin_onsets(power) / (power + 0.3F * static_cast<float>(white.rows()));
    const Tile all = total_of(separated, tile);
    RealGrid weights(separated.rows(), tile_bins, power.cols());
    for (int k = 0; k < separated.rows(); ++k)
      tile_of(weights, k, 0) = onset * (tile_of(separated, k, tile) / all).max(1e-3F).square().square();
    kernels::weighted_covariances(white.tile(tile), weights.tile(0), covariances.tile(tile));
  });
  return covariances;
}

// An output may own next to nothing of a bin, and such small numbers would underflow.
BinMatrices with_unit_trace(const BinMatrices& matrices) {
  BinMatrices scaled = matrices;
  scale_rows(scaled, [&](int /*row*/, Index bin) {
    float trace = 1e-20F;
    for (int m = 0; m < matrices.rows(); ++m) trace += matrices.get(m, bin, m).real();
    return 1 / trace;
  });
  load_diagonal(scaled, 0, 1e-6F);
  return scaled;
}

// From the spread of each bin's eigenvalues, which add up to 1.
double focus_of(const RealGrid& values) {
  double sum = 0;
  for (Index bin = first_bin; bin < values.bins(); ++bin) {
    double squares = 0;
    for (int row = 0; row < values.rows(); ++row) squares += square(values.get(row, bin));
    sum += std::max(0.0, values.rows() * squares - 1) / (values.rows() - 1);
  }
  return sum / static_cast<double>(values.bins() - first_bin);
}

// A swapped band can rise and fall with the wrong voice, if the pitches are alike. Its delays still tell.
void measure_placement(const BinMatrices& phases, const BinMatrices& paths, const RealGrid& powers,
                       std::vector<Direction>& directions) {
  const int count = phases.rows();
  Eigen::ArrayXXd misfit(count, count);  // Of each output's phases to each one's delays.
  Eigen::ArrayXXf bin_energies(powers.tiles() * tile_bins, count);
  for (int k = 0; k < count; ++k) {
    for (Index tile = 0; tile < powers.tiles(); ++tile)
      bin_energies.col(k).segment<tile_bins>(tile * tile_bins) = tile_of(powers, k, tile).rowwise().sum();
  }
  const Eigen::ArrayXXf shares =
      bin_energies.rowwise() / (bin_energies.bottomRows(powers.bins() - first_bin).colwise().sum() + 1e-30F).eval();
  for (Index bin = first_bin; bin < powers.bins(); ++bin) {
    misfit = 0;
    for (int j = 0; j < count; ++j) {
      for (Index m = 0; m < phases.columns(); ++m) {
        const std::complex<float> path = paths.get(j, bin, m) / std::sqrt(std::norm(paths.get(j, bin, m)) + 1e-30F);
        for (int k = 0; k < count; ++k) misfit(k, j) += std::norm(phases.get(k, bin, m) - path);
      }
    }
    for (int k = 0; k < count; ++k) {
      double margin = 1;
      for (int j = 0; j < count; ++j) {
        const double kept = misfit(k, k) + misfit(j, j);
        const double swapped = misfit(k, j) + misfit(j, k);
        if (j != k) margin = std::min(margin, (swapped - kept) / (swapped + kept + 1e-3));
      }
      directions[k].placement += shares(bin, k) * margin;
      directions[k].misplacement += shares(bin, k) * std::max(0.0, -margin);
    }
  }
}

}  // namespace

std::vector<Direction> directions_of(const Spectra& outputs, AudioView microphones) {
  std::vector<Direction> directions(outputs.rows());
  const int size = std::min(microphones.channels(), most_microphones);
  if (size < 2) return directions;
  const Spectra spectra = low_spectra(microphones.channel(0, size));
  const BinWhitening whitening = principal_components(covariance(spectra, spectra), size);
  const RealGrid powers = powers_of(outputs);
  const BinMatrices covariances = onset_covariances(powers, product(whitening.whiten, spectra));
  // One bin more makes the size of the transform in `direct_paths` a power of two.
  BinMatrices steering(outputs.rows(), spectra.bins() + 1, size, 0);
  for (int k = 0; k < outputs.rows(); ++k) {
    const BinEigenpairs pairs = hermitian_eigen(with_unit_trace(some_rows(covariances, k * size, size)));
    directions[k].focus = focus_of(pairs.values);
    std::ranges::copy(product(some_rows(pairs.vectors, 0, 1), adjoint(whitening.colour)).values(), steering.at(k, 0));
  }
  const BinMatrices phases = relative_phases(steering);
  const BinMatrices paths = direct_paths(phases);
  for (int k = 0; k < outputs.rows(); ++k) {
    for (int m = 0; m < size - 1; ++m) directions[k].directness += std::abs(paths.get(k, 0, m)) / (size - 1.0);
  }
  measure_placement(phases, paths, powers, directions);
  return directions;
}

}  // namespace unmix
