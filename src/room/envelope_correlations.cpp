#include "room/envelope_correlations.hpp"

#include "kernels/low_rank.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

// Neighbouring bins overlap, so every second one will do as a witness, and the nearest say nothing new.
constexpr Index witness_step = 2;
constexpr Index most_witnesses = 128;
// 1 where a whole number is over the limit, and else 0.
Cell over(const Cell& values, float limit) { return (values - limit).max(0).min(1); }

}  // namespace

EnvelopeCorrelations envelope_correlations(const RealGrid& envelopes, const RealGrid& weights) {
  const Index frames = envelopes.columns();
  const Index count = std::min(most_witnesses, envelopes.bins() / witness_step);
  const RealGrid zeros(envelopes.rows(), envelopes.bins(), envelopes.rows(), 0);
  EnvelopeCorrelations sums{zeros, zeros};
  Buffer<float> witnesses(frames * kernels::padded_rank(count));
  for (int k = 0; k < envelopes.rows(); ++k) {
    for (Index i = 0; i < count; ++i) {
      for (Index t = 0; t < frames; ++t) {
        witnesses[t * kernels::padded_rank(count) + i] = envelopes.get(k, i * witness_step, t);
      }
    }
    for_tiles(envelopes.tiles(), [&](Index tile) {
      const Cell bins = Cell::LinSpaced(0, tile_bins - 1) + static_cast<float>(tile * tile_bins);
      RealGrid correlations(1, tile_bins, count);
      for (int j = 0; j < envelopes.rows(); ++j) {
        kernels::sum_over_frames(envelopes.at(j, tile), witnesses.data(), count, frames, correlations.at(0, 0));
        for (Index i = 0; i < count; ++i) {
          const Cell distance = (bins - static_cast<float>(i * witness_step)).abs();
          const auto correlation = Cell::Map(correlations.at(0, 0, i));
          const float say = weights.get(k, i * witness_step);
          Cell::Map(sums.anywhere.at(j, tile, k)) += say * over(distance, 3) * correlation.max(0).square().square();
          if (distance.minCoeff() <= 9)
            Cell::Map(sums.nearby.at(j, tile, k)) += say * (over(distance, 1) - over(distance, 9)) * correlation;
        }
      }
    });
  }
  return sums;
}

}  // namespace unmix
