#include "room/bands.hpp"

#include "core/parallel.hpp"
#include "spectral/stft.hpp"

namespace unmix {

using Eigen::ArrayXXf;

Spectra low_spectra(AudioView audio) {
  constexpr Index bins = 256;
  constexpr Index fewest_frames = 8;
  const Stft stft = Stft::of_seconds(0.064, audio.rate(), 2);
  const Index frames = stft.frames_for(audio.frames()) - 2;
  Spectra spectra(audio.channels(), bins, std::max(frames, fewest_frames), 0);
  parallel_for(audio.channels(), [&](Index index) {
    const auto row = static_cast<int>(index);
    Fft fft(stft.size());
    for (Index frame = 0; frame < frames; ++frame) {
      stft.load_frame(audio[row], frame + 1, fft);
      fft.forward();
      for (Index tile = 0; tile < std::min(bins, stft.bins()) / tile_bins; ++tile) {
        const auto values = Eigen::Array<std::complex<float>, tile_bins, 1>::Map(fft.spectrum() + tile * tile_bins);
        Cell::Map(spectra.at(row, tile, frame)) = values.real();
        Cell::Map(spectra.at(row, tile, frame) + tile_bins) = values.imag();
      }
    }
  });
  return spectra;
}

Tile total_of(const RealGrid& powers, Index tile) {
  Tile total = Tile::Constant(tile_bins, powers.columns(), 1e-30F);
  for (int row = 0; row < powers.rows(); ++row) total += tile_of(powers, row, tile);
  return total;
}

RealGrid powers_of(const Spectra& spectra) {
  return output_power(identity(spectra.rows(), spectra.bins(), spectra.rows()), spectra);
}

Tile bin_onsets(const Tile& powers) {
  Tile shares(tile_bins, powers.cols());
  Cell echo = powers.col(0);
  for (Index t = 0; t < powers.cols(); ++t) {
    shares.col(t) = (1 - (2 * echo + 0.05F) / powers.col(t)).max(0);
    echo = (echo + powers.col(t)) / 2;
  }
  return shares;
}

ArrayXXf band_powers(const Spectra& spectra, int row, int rate) {
  constexpr Index first_bin = 6;
  constexpr Index bins_in_band = 4;
  const Index bands = std::clamp<Index>(rate / 128, low_bands + 1, 60);
  ArrayXXf powers(spectra.columns(), bands);
  Eigen::ArrayXf frame(spectra.bins());
  for (Index t = 0; t < powers.rows(); ++t) {
    for (Index tile = 0; tile < spectra.tiles(); ++tile) {
      const float* cell = spectra.at(row, tile, t);
      frame.segment<tile_bins>(tile * tile_bins) = Cell::Map(cell).square() + Cell::Map(cell + tile_bins).square();
    }
    powers.row(t) =
        Eigen::Array<float, bins_in_band, Eigen::Dynamic>::Map(&frame[first_bin], bins_in_band, bands).colwise().sum();
  }
  return powers;
}

Bands::Bands(const Spectra& spectra, int rate) : own(spectra.rows()) {
  parallel_for(spectra.rows(), [&](Index k) { own[k] = band_powers(spectra, static_cast<int>(k), rate); });
  all = ArrayXXf::Zero(own[0].rows(), own[0].cols());
  for (const ArrayXXf& power : own) all += power;
  units = all.colwise().mean() + 1e-30F;
  all.rowwise() /= units;
  for (ArrayXXf& power : own) power.rowwise() /= units;
}

ArrayXXf with_echo(ArrayXXf powers) {
  powers.row(0) /= 2;
  for (Index frame = 1; frame < powers.rows(); ++frame)
    powers.row(frame) = (powers.row(frame) + powers.row(frame - 1)) / 2;
  return powers;
}

float background(Eigen::ArrayXf powers) {
  float* tenth = powers.data() + powers.size() / 10;
  std::nth_element(powers.data(), tenth, powers.data() + powers.size());
  return 3 * *tenth;
}

ArrayXXf standardised(ArrayXXf columns) {
  for (auto column : columns.colwise()) {
    column -= column.mean();
    column /= std::sqrt(column.square().mean() + 1e-12F);
  }
  return columns;
}

}  // namespace unmix
