#include "room/direct_sound.hpp"

#include "kernels/demixing.hpp"
#include "room/bands.hpp"
#include "room/projection_back.hpp"
#include "room/wpe.hpp"
#include "spectral/convolver.hpp"
#include "spectral/response.hpp"
#include "spectral/stft.hpp"

namespace unmix {
namespace {

// A source's spatial covariance where it begins, which is mostly direct sound, and where it does not.
struct Covariances {
  BinMatrices onsets;
  BinMatrices echo;
};

Covariances covariances_of(const Spectra& image) {
  const int size = image.rows();
  const RealGrid powers = powers_of(image);
  BinMatrices both(2 * size, image.bins(), size);
  for_tiles(image.tiles(), [&](Index tile) {
    Tile power = total_of(powers, tile);
    const Cell mean = power.rowwise().mean() + 1e-12F;
    power.colwise() /= mean;
    const Tile onset = bin_onsets(power);
    RealGrid weights(2, tile_bins, power.cols());
    tile_of(weights, 0, 0) = (onset / (power + 0.1F)).colwise() / mean;
    tile_of(weights, 1, 0) = ((1 - onset) / (power + 0.01F)).colwise() / mean;
    kernels::weighted_covariances(image.tile(tile), weights.tile(0), both.tile(tile));
  });
  return {some_rows(both, 0, size), some_rows(both, size, size)};
}

// The direct sound at each microphone, relative to the reference, as one column. It is what arrives within a moment of
// the strongest delay, which leaves room for a head or a casing in the way.
BinMatrices steering_vector(const BinMatrices& onsets, int reference, int rate) {
  constexpr double moment_seconds = 0.0015;
  BinMatrices row = some_rows(onsets, reference, 1);
  scale_rows(row, [&](int /*row*/, Index bin) { return 1 / (onsets.get(reference, bin, reference).real() + 1e-12F); });
  const Index size = 2 * (onsets.bins() - 1);
  FilterBank paths = taps_of(adjoint(row), size, size / 2);
  for (int m = 0; m < paths.outputs; ++m) {
    const std::span<float> taps = paths.filter(m, 0);
    const Index peak = std::ranges::max_element(taps, {}, square<float>) - taps.begin();
    for (Index tap = 0; tap < size; ++tap) {
      const double apart = static_cast<double>(std::abs(tap - peak)) / rate;
      taps[tap] *= static_cast<float>(std::max(0.0, 1 - apart / moment_seconds));
    }
  }
  return response_of(paths, size);
}

// Minimum-variance distortionless beams, from the microphones to each reference.
FilterBank beams_for(AudioView image, const std::vector<int>& references) {
  // On longer frames a reflection would be coherent with the direct sound, and be used to cancel it.
  auto [onsets, echo] = covariances_of(Stft::of_seconds(0.016, image.rate(), 2).analyse(image));
  // A real array never quite fits its steering vectors.
  load_diagonal(echo, 0.1F, 1e-9F);
  const BinMatrices precision = inverse(std::move(echo));
  BinMatrices beams(static_cast<int>(references.size()), onsets.bins(), image.channels());
  for (int k = 0; k < beams.rows(); ++k) {
    const BinMatrices steering = steering_vector(onsets, references[k], image.rate());
    BinMatrices beam = product(adjoint(steering), precision);
    const BinMatrices gains = product(beam, steering);
    scale_rows(beam, [&](int /*row*/, Index bin) { return 1 / (gains.get(0, bin).real() + 1e-12F); });
    std::ranges::copy(beam.values(), beams.at(k, 0));
  }
  return filters_from_stft(beams);
}

}  // namespace

FilterBank paths_to_direct_sound(const FilterBank& demixing, AudioView microphones,
                                 const std::vector<int>& references) {
  const AudioView input = microphones.channel(0, demixing.inputs);
  const FilterBank paths = paths_to_microphones(demixing, input, microphones, /*seconds=*/0.75);
  const Audio sources = convolve(demixing, input);
  FilterBank direct(static_cast<int>(references.size()), paths.inputs, paths.taps, paths.lead);
  for (int k = 0; k < paths.inputs; ++k) {
    FilterBank path(paths.outputs, 1, paths.taps, paths.lead);
    for (int m = 0; m < paths.outputs; ++m) std::ranges::copy(paths.filter(m, k), path.filter(m, 0).begin());
    path = in_series(path, beams_for(convolve(path, sources.channel(k)), references));
    // One filter for all references keeps the differences between them.
    const FilterBank echo = own_echo_filter(convolve(path, sources.channel(k)).channel(0));
    if (echo.taps > 0) path = in_series(without(echo), path);
    path = trimmed(path, direct.taps, direct.lead);
    for (int row = 0; row < path.outputs; ++row) std::ranges::copy(path.filter(row, 0), direct.filter(row, k).begin());
  }
  return direct;
}

}  // namespace unmix
