#include "room/directions.hpp"

#include "bins/arrival.hpp"
#include "bins/whitening.hpp"
#include "kernels/demixing.hpp"
#include "room/bands.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

constexpr int most_microphones = 4;

Tile total_of(const Field& powers, Index tile) {
  Tile total = Tile::Constant(tile_bins, powers.columns(), 1e-30F);
  for (int row = 0; row < powers.rows(); ++row) total += tile_of(powers, row, tile);
  return total;
}

Field powers_of(const Spectra& spectra) {
  return output_power(identity(spectra.rows(), spectra.bins(), spectra.rows()), spectra);
}

// Stacked. Each point counts as far as it is an onset and the output's own, and hardly by its loudness.
BinMatrices onset_covariances(const Spectra& outputs, const Spectra& white) {
  const Field separated = powers_of(outputs);
  const Field heard = powers_of(white);
  BinMatrices covariances(outputs.rows() * white.rows(), white.bins(), white.rows());
  for_tiles(white.tiles(), [&](Index tile) {
    const Tile power = total_of(heard, tile);
    Tile onset(tile_bins, power.cols());
    Cell echo = power.col(0);
    for (Index t = 0; t < power.cols(); ++t) {
      onset.col(t) = (1 - (2 * echo + 0.05F) / power.col(t)).max(0);
      echo = (echo + power.col(t)) / 2;
    }
    onset /= power + 0.3F * static_cast<float>(white.rows());
    const Tile all = total_of(separated, tile);
    Field weights(outputs.rows(), tile_bins, power.cols());
    for (int k = 0; k < outputs.rows(); ++k)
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
double focus_of(const Field& values) {
  constexpr Index first_bin = 8;
  double sum = 0;
  for (Index bin = first_bin; bin < values.bins(); ++bin) {
    double squares = 0;
    for (int row = 0; row < values.rows(); ++row) squares += square(values.get(row, bin));
    sum += std::max(0.0, values.rows() * squares - 1) / (values.rows() - 1);
  }
  return sum / static_cast<double>(values.bins() - first_bin);
}

}  // namespace

std::vector<Direction> directions_of(const Spectra& outputs, AudioView microphones) {
  std::vector<Direction> directions(outputs.rows());
  const int size = std::min(microphones.channels(), most_microphones);
  if (size < 2) return directions;
  const Spectra spectra = low_spectra(microphones.channel(0, size));
  const BinWhitening whitening = principal_components(covariance(spectra, spectra), size);
  const BinMatrices covariances = onset_covariances(outputs, product(whitening.whiten, spectra));
  for (int k = 0; k < outputs.rows(); ++k) {
    const BinEigenpairs pairs = hermitian_eigen(with_unit_trace(some_rows(covariances, k * size, size)));
    directions[k].focus = focus_of(pairs.values);
    // One bin more makes the transform's size a power of two.
    BinMatrices steering(1, spectra.bins() + 1, size, 0);
    std::ranges::copy(product(some_rows(pairs.vectors, 0, 1), adjoint(whitening.colour)).values(), steering.at(0, 0));
    const BinMatrices paths = direct_paths(relative_phases(steering));
    for (int m = 0; m < size - 1; ++m) directions[k].directness += std::abs(paths.get(0, 0, m)) / (size - 1.0);
  }
  return directions;
}

}  // namespace unmix
