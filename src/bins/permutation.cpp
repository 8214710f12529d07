#include "bins/permutation.hpp"

#include <Eigen/Core>

#include "bins/arrival.hpp"
#include "bins/envelopes.hpp"
#include "core/assignment.hpp"
#include "kernels/low_rank.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

using Eigen::ArrayXXf;

// For each tile, a column: the sum of its bins' patterns in their present order, laid out as activations.
ArrayXXf tile_patterns(const Field& patterns, const std::vector<int>& order) {
  const int sources = patterns.rows();
  ArrayXXf sums(patterns.columns() * kernels::padded_rank(sources), patterns.tiles());
  for_tiles(patterns.tiles(), [&](Index tile) {
    Field chosen(sources, tile_bins, sources, 0);
    for (Index bin = tile * tile_bins; bin < std::min(patterns.bins(), (tile + 1) * tile_bins); ++bin) {
      for (int k = 0; k < sources; ++k) chosen.set(order[bin * sources + k], bin % tile_bins, k, 1);
    }
    Buffer<float> sum(sums.rows(), 0.0F);
    for (int row = 0; row < sources; ++row) {
      kernels::add_over_bins(patterns.at(row, tile), chosen.at(row, 0), sources, patterns.columns(), sum.data());
    }
    sums.col(tile) = Eigen::ArrayXf::Map(sum.data(), sums.rows());
  });
  return sums;
}

// Gives each bin the order that matches best the tiles within `reach` of its own, and the sources' direct paths.
void match(const Field& patterns, const BinMatrices& arrivals, float weight, Index reach, std::vector<int>& order) {
  const int sources = patterns.rows();
  ArrayXXf running = tile_patterns(patterns, order);
  for (Index tile = 1; tile < running.cols(); ++tile) running.col(tile) += running.col(tile - 1);

  for_tiles(patterns.tiles(), [&](Index tile) {
    Eigen::ArrayXf around = running.col(std::min(tile + reach, running.cols() - 1));
    if (tile > reach) around -= running.col(tile - reach - 1);
    auto by_source = ArrayXXf::Map(around.data(), kernels::padded_rank(sources), patterns.columns()).topRows(sources);
    by_source.colwise() *= (by_source.square().rowwise().sum() + 1e-12F).rsqrt().eval();
    Field matches(sources, tile_bins, sources);
    for (int row = 0; row < sources; ++row) {
      kernels::sum_over_frames(patterns.at(row, tile), around.data(), sources, patterns.columns(), matches.at(row, 0));
    }
    Eigen::MatrixXd score(sources, sources);
    for (Index bin = tile * tile_bins; bin < std::min(patterns.bins(), (tile + 1) * tile_bins); ++bin) {
      int* rows = &order[bin * sources];
      bool settled = true;
      for (int k = 0; k < sources; ++k) {
        for (int row = 0; row < sources; ++row)
          score(k, row) = matches.get(row, bin % tile_bins, k) + weight * arrivals.get(k, bin, row).real();
        settled = settled && score(k, rows[k]) >= score.row(k).maxCoeff();
      }
      if (!settled) std::ranges::copy(best_assignment(score), rows);
    }
  });
}

}  // namespace

Alignment align_bins(Field power, const BinMatrices& steering) {
  power = share_envelopes(std::move(power));
  Alignment order;
  for (Index i = 0; i < power.bins() * power.rows(); ++i) order.push_back(static_cast<int>(i % power.rows()));
  const BinMatrices phases = relative_phases(steering);
  BinMatrices arrivals(power.rows(), power.bins(), power.rows(), 0);
  const float weight = 0.6F * std::sqrt(static_cast<float>(phases.columns()));
  for (int pass = 0; pass < 5; ++pass) {
    if (pass > 0) arrivals = covariance(direct_paths(reordered(phases, order)), phases);
    match(power, arrivals, weight, power.tiles(), order);
  }
  // A bin's neighbours know its pattern better than the whole band does.
  for (const Index parts : {16, 16, 80, 80}) {
    match(power, arrivals, weight / 2, std::max<Index>(1, power.tiles() / parts), order);
  }
  return order;
}

}  // namespace unmix
