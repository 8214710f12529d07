#include "bins/sparse_model.hpp"

#include <numeric>

#include "bins/floors.hpp"
#include "kernels/low_rank.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

// The first and the last frame stand in for their own missing neighbours.
void average_neighbours(const float* in, Index frames, float floor, float* out) {
  for (Index frame = 0; frame < frames; ++frame) {
    const float* before = in + std::max<Index>(frame - 1, 0) * tile_bins;
    const float* after = in + std::min(frame + 1, frames - 1) * tile_bins;
    Cell::Map(out + frame * tile_bins) =
        floor + (Cell::Map(before) + Cell::Map(in + frame * tile_bins) + Cell::Map(after)) * (1.0F / 3);
  }
}

// The power that a tenth of the points lie below, or less if that is faint: faint hiss does little harm.
float hiss_in(const RealGrid& power, int k) {
  constexpr Index samples = 4096;
  std::vector<float> powers(samples);
  for (Index i = 0; i < samples; ++i) powers[i] = power.get(k, i * power.bins() / samples, i * 7919 % power.columns());
  const float mean = std::reduce(powers.begin(), powers.end()) / samples;
  const auto tenth = powers.begin() + samples / 10;
  std::ranges::nth_element(powers, tenth);
  return square(*tenth) / (*tenth + 3e-5F * mean + 1e-20F);
}

}  // namespace

void SparseModel::fit(const RealGrid& power) {
  floors_.resize(power.rows());
  for (int k = 0; k < power.rows(); ++k) floors_[k] = floors::variance + hiss_margin_ * hiss_in(power, k);
}

void SparseModel::weigh(const RealGrid& power, Index tile, kernels::MutableCells weights) const {
  Buffer<float> variances(power.tile_stride());
  for (int k = 0; k < power.rows(); ++k) {
    average_neighbours(power.at(k, tile), power.columns(), floors_[k], variances.data());
    kernels::invert_cells(power.columns(), variances.data());
    average_neighbours(variances.data(), power.columns(), 0, weights.row(k));
  }
}

}  // namespace unmix
