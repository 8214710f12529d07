#include "bins/spherical_model.hpp"

#include <numeric>

#include "bins/floors.hpp"
#include "kernels/low_rank.hpp"

namespace unmix {

void SphericalModel::fit(const RealGrid& power) {
  const Index frames = power.columns();
  weights_ = RealGrid(power.rows(), tile_bins, frames, 1);
  for (int k = 0; k < sources_; ++k) {
    RealGrid sums(1, tile_bins, frames, 0);
    for (Index tile = 0; tile < power.tiles(); ++tile) kernels::add_cells(power.at(k, tile), frames, sums.at(0, 0));
    for (Index frame = 0; frame < frames; ++frame) {
      const float* cell = sums.at(0, 0, frame);
      const float mean = std::reduce(cell, cell + tile_bins) / static_cast<float>(power.bins()) + floors::variance;
      std::fill_n(weights_.at(k, 0, frame), tile_bins, 1 / (prior_ == Prior::laplace ? std::sqrt(mean) : mean));
    }
  }
}

void SphericalModel::weigh(const RealGrid& /*power*/, Index /*tile*/, kernels::MutableCells weights) const {
  for (int k = 0; k < weights_.rows(); ++k) std::copy_n(weights_.at(k, 0), weights_.tile_stride(), weights.row(k));
}

}  // namespace unmix
