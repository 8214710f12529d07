#include "bins/loop.hpp"

#include "kernels/demixing.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

// Calls `before(tile)` on each tile of a group, and then measures the power of its outputs. If `pooled`, the group's
// tiles are added into one.
void measure(const BinMatrices& demixing, const Spectra& spectra, bool pooled, Index group, Index first, Index end,
             RealGrid& power, const std::function<void(Index tile)>& before) {
  for (int k = 0; pooled && k < power.rows(); ++k) tile_of(power, k, group) = 0;
  for (Index tile = first; tile < end; ++tile) {
    before(tile);
    (pooled ? kernels::add_output_power : kernels::output_power)(demixing.tile(tile), spectra.tile(tile),
                                                                 power.tile(pooled ? group : tile));
  }
  const float share = static_cast<float>(power.bins()) / static_cast<float>(spectra.bins());
  for (int k = 0; pooled && k < power.rows(); ++k) tile_of(power, k, group) *= share;
}

}  // namespace

void demix(const Spectra& spectra, SourceModel& model, UpdateRule& rule, int rounds, BinMatrices& demixing,
           const std::function<void(int)>& after_round) {
  const int size = spectra.rows();
  const bool pooled = model.pools_bins();
  RealGrid power(size, pooled ? tile_groups * tile_bins : spectra.bins(), spectra.columns());

  for (int round = 1; round <= rounds; ++round) {
    if (round == 1 || rule.pools_bins()) {
      for_tile_groups(spectra.tiles(), [&](Index group, Index first, Index end) {
        measure(demixing, spectra, pooled, group, first, end, power, [](Index /*tile*/) {});
      });
    }
    model.fit(power);
    for_tile_groups(spectra.tiles(), [&](Index group, Index first, Index end) {
      RealGrid weights(size, tile_bins, spectra.columns());
      BinMatrices covariances(size * size, tile_bins, size);
      if (pooled) model.weigh(power, group, weights.tile(0));
      const auto update = [&](Index tile) {
        if (!pooled) model.weigh(power, tile, weights.tile(0));
        kernels::weighted_covariances(spectra.tile(tile), weights.tile(0), covariances.tile(0));
        rule.update(covariances.tile(0), group, demixing.tile(tile));
      };
      // The next round's power is cheapest to measure now, while each tile is in the cache.
      if (round < rounds && !rule.pools_bins())
        return measure(demixing, spectra, pooled, group, first, end, power, update);
      for (Index tile = first; tile < end; ++tile) update(tile);
    });
    rule.finish(demixing);
    if (after_round) after_round(round);
  }
}

}  // namespace unmix
