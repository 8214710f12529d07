#include "bins/loop.hpp"

#include "kernels/demixing.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

void measure_each_bin(const BinMatrices& demixing, const Spectra& spectra, Field& power) {
  for_tiles(spectra.tiles(),
            [&](Index tile) { kernels::output_power(demixing.tile(tile), spectra.tile(tile), power.tile(tile)); });
}

// Each group of tiles is pooled into one.
void measure_pooled(const BinMatrices& demixing, const Spectra& spectra, Field& power) {
  for_tile_groups(spectra.tiles(), [&](Index group, Index first, Index end) {
    for (int k = 0; k < power.rows(); ++k) tile_of(power, k, group) = 0;
    for (Index tile = first; tile < end; ++tile) {
      kernels::add_output_power(demixing.tile(tile), spectra.tile(tile), power.tile(group));
    }
    const float share = static_cast<float>(power.bins()) / static_cast<float>(spectra.bins());
    for (int k = 0; k < power.rows(); ++k) tile_of(power, k, group) *= share;
  });
}

}  // namespace

void demix(const Spectra& spectra, SourceModel& model, UpdateRule& rule, int rounds, BinMatrices& demixing,
           const std::function<void(int)>& after_round) {
  const int size = spectra.rows();
  const bool pooled = model.pools_bins();
  Field power(size, pooled ? tile_groups * tile_bins : spectra.bins(), spectra.columns());

  for (int round = 1; round <= rounds; ++round) {
    (pooled ? measure_pooled : measure_each_bin)(demixing, spectra, power);
    model.fit(power);
    for_tile_groups(spectra.tiles(), [&](Index group, Index first, Index end) {
      Field weights(size, tile_bins, spectra.columns());
      BinMatrices covariances(size * size, tile_bins, size);
      if (pooled) model.weigh(power, group, weights.tile(0));
      for (Index tile = first; tile < end; ++tile) {
        if (!pooled) model.weigh(power, tile, weights.tile(0));
        kernels::weighted_covariances(spectra.tile(tile), weights.tile(0), covariances.tile(0));
        rule.update(covariances.tile(0), group, demixing.tile(tile));
      }
    });
    rule.finish(demixing);
    if (after_round) after_round(round);
  }
}

}  // namespace unmix
