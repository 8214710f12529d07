#include "mask/mask.hpp"

#include "bins/low_rank_model.hpp"
#include "kernels/bin_matrices.hpp"
#include "mask/clusters.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

constexpr int activation_rounds = 25;

void multiply(float* complex_cells, const float* real_cells, Index frames) {
  for (Index i = 0; i < 2 * frames; ++i)
    Cell::Map(complex_cells + i * tile_bins) *= Cell::Map(real_cells + i / 2 * tile_bins);
}

// Either model gives source n's share of the components x as v_n R_n S^-1 x, where S is the sum of the v_n R_n.
struct Shares {
  RealGrid variances;       // v
  BinMatrices covariances;  // R, stacked
  Spectra solved;           // S^-1 x
};

Shares infer(const LowRankSources& sources, Spectra components) {
  const int size = components.rows();
  const int count = sources.bases.rows();
  const RealGrid power = output_power(identity(size, components.bins(), size), components);
  LowRankModel model(sources.bases, sources.gains, power.columns());
  for (int round = 0; round < activation_rounds; ++round) model.fit(power);
  Shares shares{RealGrid(count, power.bins(), power.columns()), BinMatrices(count * size, power.bins(), size, 0),
                std::move(components)};
  for_tiles(power.tiles(), [&](Index tile) {
    RealGrid weights(size, tile_bins, power.columns());
    model.source_variances(tile, shares.variances.tile(tile));
    model.weigh(power, tile, weights.tile(0));
    for (int m = 0; m < size; ++m) {
      multiply(shares.solved.at(m, tile), weights.at(m, 0), power.columns());
      for (int n = 0; n < count; ++n) {
        std::fill_n(shares.covariances.at(n * size + m, tile, m), tile_bins, sources.gains[m * count + n]);
      }
    }
  });
  return shares;
}

Shares infer(const SpatialSources& sources, const Spectra& components) {
  Shares shares{{}, sources.covariances, {}};
  shares.variances = infer_variances(sources.covariances, components, shares.solved);
  return shares;
}

}  // namespace

Spectra apply_mask(const Mask& mask, const Spectra& inputs) {
  const Shares shares =
      std::visit([&](const auto& model) { return infer(model, product(mask.analysis, inputs)); }, mask.model);
  const int size = mask.analysis.rows();
  Spectra outputs(mask.synthesis.rows(), inputs.bins(), inputs.columns());
  for_tiles(inputs.tiles(), [&](Index tile) {
    BinMatrices row(1, tile_bins, size);
    for (int output = 0; output < outputs.rows(); ++output) {
      const int n = mask.source_of[output];
      kernels::matrix_product(mask.synthesis.tile(tile).some_rows(output, 1),
                              shares.covariances.tile(tile).some_rows(n * size, size), row.tile(0));
      kernels::matrix_product(row.tile(0), shares.solved.tile(tile), outputs.tile(tile).some_rows(output, 1));
      multiply(outputs.at(output, tile), shares.variances.at(n, tile), inputs.columns());
    }
  });
  return outputs;
}

}  // namespace unmix
