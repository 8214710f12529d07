#include "bins/envelopes.hpp"

#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

void standardise(Eigen::Map<Tile> values) {
  Cell mean = Cell::Zero();
  for (const auto& frame : values.colwise()) mean += frame;
  values.colwise() -= mean / static_cast<float>(values.cols());
  Cell energy = Cell::Constant(1e-12F);
  for (const auto& frame : values.colwise()) energy += frame.square();
  values.colwise() *= Cell(energy.rsqrt());
}

template <class Curve>
RealGrid compressed(RealGrid power, const Curve& curve) {
  for_tiles(power.tiles(), [&](Index tile) {
    for (int k = 0; k < power.rows(); ++k) {
      tile_of(power, k, tile) = curve(tile_of(power, k, tile));
      standardise(tile_of(power, k, tile));
    }
  });
  return power;
}

}  // namespace

RealGrid magnitude_envelopes(RealGrid power) {
  return compressed(std::move(power), [](const auto& values) { return values.sqrt(); });
}

RealGrid level_envelopes(RealGrid power) {
  return compressed(std::move(power), [](const auto& values) { return (values + 0.03F).log(); });
}

RealGrid onset_envelopes(const RealGrid& magnitudes) {
  constexpr Index reach = 3;
  RealGrid onsets = magnitudes;
  for_tiles(onsets.tiles(), [&](Index tile) {
    for (int k = 0; k < onsets.rows(); ++k) {
      for (Index t = 0; t < onsets.columns(); ++t) {
        Cell sum = Cell::Zero();
        for (Index near = t - reach; near <= t + reach; ++near) {
          sum += Cell::Map(magnitudes.at(k, tile, std::clamp<Index>(near, 0, onsets.columns() - 1)));
        }
        Cell::Map(onsets.at(k, tile, t)) -= sum * (1.0F / (2 * reach + 1));
      }
      standardise(tile_of(onsets, k, tile));
    }
  });
  return onsets;
}

RealGrid share_envelopes(RealGrid power) {
  for_tiles(power.tiles(), [&](Index tile) {
    Tile total = tile_of(power, 0, tile) + 1e-30F;
    for (int k = 1; k < power.rows(); ++k) total += tile_of(power, k, tile);
    for (int k = 0; k < power.rows(); ++k) {
      tile_of(power, k, tile) /= total;
      standardise(tile_of(power, k, tile));
    }
  });
  return power;
}

}  // namespace unmix
