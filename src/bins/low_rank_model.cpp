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

// For one tile, with P the power and R its model: P / R^2 and 1 / R, whose sums pull each factor up and down.
struct LowRankModel::Ratios {
  Ratios(const LowRankModel& model, int outputs)
      : variances(model.bases_.rows(), tile_bins, model.frames_),
        above(outputs, tile_bins, model.frames_),
        below(outputs, tile_bins, model.frames_),
        source_above(model.bases_.rows(), tile_bins, model.frames_),
        source_below(model.bases_.rows(), tile_bins, model.frames_) {
    for (std::size_t i = 0; i < model.gains_.size(); ++i) {
      transposed_gains.push_back(model.gains_[i % outputs * model.bases_.rows() + i / outputs]);
    }
  }
  // Leaves in `source_above` and `source_below` each source's share of the outputs' ratios.
  void share_out() {
    if (transposed_gains.empty()) {
      std::swap(above, source_above);
      std::swap(below, source_below);
    } else {
      kernels::combine_rows(transposed_gains.data(), above.tile(0), 0, source_above.tile(0));
      kernels::combine_rows(transposed_gains.data(), below.tile(0), 0, source_below.tile(0));
    }
  }
  Field variances, above, below, source_above, source_below;
  std::vector<float> transposed_gains;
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

LowRankModel::LowRankModel(Field bases, std::vector<float> gains, Index frames)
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

void LowRankModel::weigh(const Field& /*power*/, Index tile, kernels::MutableCells weights) const {
  if (gains_.empty()) {
    source_variances(tile, weights);
  } else {
    Field variances(bases_.rows(), tile_bins, frames_);
    source_variances(tile, variances.tile(0));
    kernels::combine_rows(gains_.data(), variances.tile(0), floors::factor, weights);
  }
  for (int m = 0; m < weights.rows; ++m) kernels::invert_variances(nullptr, frames_, weights.row(m), nullptr);
}

void LowRankModel::compare(const Field& power, Index tile, Ratios& ratios) const {
  source_variances(tile, (gains_.empty() ? ratios.below : ratios.variances).tile(0));
  if (!gains_.empty())
    kernels::combine_rows(gains_.data(), ratios.variances.tile(0), floors::factor, ratios.below.tile(0));
  for (int m = 0; m < power.rows(); ++m) {
    kernels::invert_variances(power.at(m, tile), frames_, ratios.below.at(m, 0), ratios.above.at(m, 0));
  }
}

void LowRankModel::update_bases(Index tile, Ratios& ratios) {
  const Index rank = bases_.columns();
  Field sums(2, tile_bins, rank);
  for (int n = 0; n < bases_.rows(); ++n) {
    const float* activations = &activations_[n * activations_per_source()];
    kernels::sum_over_frames(ratios.source_above.at(n, 0), activations, rank, frames_, sums.at(0, 0));
    kernels::sum_over_frames(ratios.source_below.at(n, 0), activations, rank, frames_, sums.at(1, 0));
    step(bases_.at(n, tile), sums.at(0, 0), sums.at(1, 0), rank * tile_bins);
    // Padding must have no say in the activations.
    for (Index bin = bases_.bins(); bin < (tile + 1) * tile_bins; ++bin) {
      for (Index k = 0; k < rank; ++k) bases_.set(n, bin, k, 0);
    }
  }
}

void LowRankModel::fit(const Field& power) {
  const auto count = std::ssize(activations_);
  Buffer<float> sums(tile_groups * 2 * count);
  for_tile_groups(power.tiles(), [&](Index group, Index first, Index end) {
    Ratios ratios(*this, power.rows());
    float* above = &sums[group * 2 * count];
    std::fill_n(above, 2 * count, 0.0F);
    for (Index tile = first; tile < end; ++tile) {
      if (learns_bases_) {
        compare(power, tile, ratios);
        ratios.share_out();
        update_bases(tile, ratios);
      }
      compare(power, tile, ratios);
      ratios.share_out();
      for (int n = 0; n < bases_.rows(); ++n) {
        float* sum = above + n * activations_per_source();
        kernels::add_over_bins(ratios.source_above.at(n, 0), bases_.at(n, tile), bases_.columns(), frames_, sum);
        kernels::add_over_bins(ratios.source_below.at(n, 0), bases_.at(n, tile), bases_.columns(), frames_,
                               sum + count);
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

void LowRankModel::update_gains(const Field& power) {
  const auto count = std::ssize(gains_);
  Eigen::ArrayXXf sums = Eigen::ArrayXXf::Zero(2 * count, tile_groups);
  for_tile_groups(power.tiles(), [&](Index group, Index first, Index end) {
    Ratios ratios(*this, power.rows());
    Buffer<float> cell(tile_bins);
    for (Index tile = first; tile < end; ++tile) {
      compare(power, tile, ratios);
      for (int i = 0; i < 2 * count; ++i) {
        const float* ratio =
            (i < count ? ratios.above : ratios.below).at(static_cast<int>(i % count) / bases_.rows(), 0);
        kernels::inner_product(ratio, ratios.variances.at(i % bases_.rows(), 0), frames_, cell.data());
        sums(i, group) += Array::Map(cell.data(), std::min(tile_bins, power.bins() - tile * tile_bins)).sum();
      }
    }
  });
  const Array totals = sums.rowwise().sum();
  step(gains_.data(), totals.data(), totals.data() + count, count);
}

}  // namespace unmix
