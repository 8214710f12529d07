#include "bins/low_rank_model.hpp"

#include <Eigen/Core>

#include "bins/floors.hpp"
#include "core/parallel.hpp"
#include "kernels/low_rank.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

using Array = Eigen::ArrayXf;

// The multiplicative step that minimises the majoriser of the Itakura-Saito divergence.
void step(float* factors, const float* above, const float* below, Index count) {
  auto values = Array::Map(factors, count);
  values = (values * (Array::Map(above, count) / (Array::Map(below, count) + 1e-30F)).sqrt()).max(floors::factor);
}

}  // namespace

// For one tile, with P the power and R its model: each source's share of P / R^2 and of 1 / R, whose sums pull its
// factors up and down.
struct LowRankModel::Ratios {
  Ratios(int sources, Index frames)
      : variances(sources, tile_bins, frames), above(sources, tile_bins, frames), below(sources, tile_bins, frames) {}
  RealGrid variances, above, below;
};

LowRankModel::LowRankModel(const Shape& shape, const Spectra& like, Random& random)
    : bases_(shape.sources, like.bins(), shape.bases),
      frames_(like.columns()),
      activations_(shape.sources * activations_per_source()),
      learns_bases_(true) {
  for (float& value : bases_.values()) value = static_cast<float>(random.uniform(0.7, 1.3) / shape.bases);
  // FastMNMF2 separates better from nearly flat activations, and ILRMA from varied ones.
  const double spread = shape.learns_gains ? 0.05 : 0.9;
  for (float& value : activations_) value = static_cast<float>(random.uniform(1 - spread, 1 + spread));
  if (!shape.learns_gains) return;
  for (int output = 0; output < like.rows(); ++output) {
    for (int source = 0; source < shape.sources; ++source) {
      gains_.push_back(output % shape.sources == source % like.rows() ? 1 : 0.01F);
    }
  }
}

LowRankModel::LowRankModel(RealGrid bases, std::vector<float> gains, Index frames)
    : bases_(std::move(bases)),
      frames_(frames),
      activations_(bases_.rows() * activations_per_source(), 1.0F),
      gains_(std::move(gains)),
      learns_bases_(false) {}

Index LowRankModel::activations_per_source() const { return frames_ * kernels::padded_rank(bases_.columns()); }

void LowRankModel::source_variances(Index tile, kernels::MutableCells variances) const {
  for (int n = 0; n < bases_.rows(); ++n) {
    kernels::expand(bases_.at(n, tile), &activations_[n * activations_per_source()], bases_.columns(), frames_,
                    floors::variance, variances.row(n));
  }
}

void LowRankModel::weigh(const RealGrid& /*power*/, Index tile, kernels::MutableCells weights) const {
  if (!gains_.empty()) {
    RealGrid variances(bases_.rows(), tile_bins, frames_);
    source_variances(tile, variances.tile(0));
    return kernels::invert_blend({gains_.data(), variances.tile(0), floors::factor}, weights);
  }
  for (int n = 0; n < bases_.rows(); ++n) {
    kernels::expand_to_ratios(bases_.at(n, tile), &activations_[n * activations_per_source()], bases_.columns(),
                              frames_, floors::variance, nullptr, weights.row(n), nullptr);
  }
}

void LowRankModel::compare(const RealGrid& power, Index tile, Ratios& ratios) const {
  if (!gains_.empty()) {
    source_variances(tile, ratios.variances.tile(0));
    return kernels::share_ratios({gains_.data(), ratios.variances.tile(0), floors::factor}, power.tile(tile),
                                 ratios.above.tile(0), ratios.below.tile(0));
  }
  for (int n = 0; n < bases_.rows(); ++n) {
    kernels::expand_to_ratios(bases_.at(n, tile), &activations_[n * activations_per_source()], bases_.columns(),
                              frames_, floors::variance, power.at(n, tile), ratios.below.at(n, 0),
                              ratios.above.at(n, 0));
  }
}

void LowRankModel::update_bases(Index tile, Ratios& ratios) {
  const Index rank = bases_.columns();
  RealGrid sums(2, tile_bins, rank);
  for (int n = 0; n < bases_.rows(); ++n) {
    const float* activations = &activations_[n * activations_per_source()];
    kernels::sum_over_frames(ratios.above.at(n, 0), activations, rank, frames_, sums.at(0, 0));
    kernels::sum_over_frames(ratios.below.at(n, 0), activations, rank, frames_, sums.at(1, 0));
    step(bases_.at(n, tile), sums.at(0, 0), sums.at(1, 0), rank * tile_bins);
    // Padding must have no say in the activations.
    for (Index bin = bases_.bins(); bin < (tile + 1) * tile_bins; ++bin) {
      for (Index k = 0; k < rank; ++k) bases_.set(n, bin, k, 0);
    }
  }
}

void LowRankModel::fit(const RealGrid& power) {
  const auto count = std::ssize(activations_);
  Buffer<float> sums(tile_groups * 2 * count);
  for_tile_groups(power.tiles(), [&](Index group, Index first, Index end) {
    Ratios ratios(bases_.rows(), frames_);
    float* above = &sums[group * 2 * count];
    std::fill_n(above, 2 * count, 0.0F);
    for (Index tile = first; tile < end; ++tile) {
      if (learns_bases_) {
        compare(power, tile, ratios);
        update_bases(tile, ratios);
      }
      compare(power, tile, ratios);
      for (int n = 0; n < bases_.rows(); ++n) {
        float* sum = above + n * activations_per_source();
        kernels::add_over_bins(ratios.above.at(n, 0), bases_.at(n, tile), bases_.columns(), frames_, sum);
        kernels::add_over_bins(ratios.below.at(n, 0), bases_.at(n, tile), bases_.columns(), frames_, sum + count);
      }
    }
  });
  parallel_for(bases_.rows(), [&](Index n) {
    const Index size = activations_per_source();
    for (Index part = 2; part < 2 * tile_groups; ++part) {
      kernels::add_cells(&sums[part * count + n * size], size / tile_bins, &sums[part % 2 * count + n * size]);
    }
    step(&activations_[n * size], &sums[n * size], &sums[count + n * size], size);
  });
  if (learns_bases_ && !gains_.empty()) update_gains(power);
}

void LowRankModel::update_gains(const RealGrid& power) {
  const auto count = std::ssize(gains_);
  Eigen::ArrayXXf sums = Eigen::ArrayXXf::Zero(2 * count, tile_groups);
  for_tile_groups(power.tiles(), [&](Index group, Index first, Index end) {
    RealGrid variances(bases_.rows(), tile_bins, frames_);
    RealGrid cells(1, tile_bins, 2 * count);
    for (Index tile = first; tile < end; ++tile) {
      source_variances(tile, variances.tile(0));
      kernels::sum_ratios({gains_.data(), variances.tile(0), floors::factor}, power.tile(tile), cells.at(0, 0),
                          cells.at(0, 0, count));
      const Index bins = std::min(tile_bins, power.bins() - tile * tile_bins);
      sums.col(group) += tile_of(cells, 0, 0).topRows(bins).colwise().sum().transpose();
    }
  });
  const Array totals = sums.rowwise().sum();
  step(gains_.data(), totals.data(), totals.data() + count, count);
}

}  // namespace unmix
