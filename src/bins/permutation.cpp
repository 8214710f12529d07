#include "bins/permutation.hpp"

#include <Eigen/Core>
#include <numeric>

#include "bins/arrival.hpp"
#include "bins/envelopes.hpp"
#include "core/assignment.hpp"
#include "kernels/low_rank.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

using Eigen::ArrayXXf;

// For each tile, a column: the sum of its bins' patterns in their present order, laid out as activations.
ArrayXXf tile_patterns(const RealGrid& patterns, const std::vector<int>& order) {
  const int sources = patterns.rows();
  ArrayXXf sums(patterns.columns() * kernels::padded_rank(sources), patterns.tiles());
  for_tiles(patterns.tiles(), [&](Index tile) {
    RealGrid chosen(sources, tile_bins, sources, 0);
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

// How well each row's pattern matches each source's in the tiles within `reach` of its own: rows by sources.
RealGrid likeness(const RealGrid& patterns, Index reach, const Alignment& order) {
  const int sources = patterns.rows();
  ArrayXXf running = tile_patterns(patterns, order);
  for (Index tile = 1; tile < running.cols(); ++tile) running.col(tile) += running.col(tile - 1);

  RealGrid matches(sources, patterns.bins(), sources);
  for_tiles(patterns.tiles(), [&](Index tile) {
    Eigen::ArrayXf around = running.col(std::min(tile + reach, running.cols() - 1));
    if (tile > reach) around -= running.col(tile - reach - 1);
    auto by_source = ArrayXXf::Map(around.data(), kernels::padded_rank(sources), patterns.columns()).topRows(sources);
    by_source.colwise() *= (by_source.square().rowwise().sum() + 1e-12F).rsqrt().eval();
    for (int row = 0; row < sources; ++row) {
      kernels::sum_over_frames(patterns.at(row, tile), around.data(), sources, patterns.columns(),
                               matches.at(row, tile));
    }
  });
  return matches;
}

// Gives each bin, on its own, the order that suits best its `likeness` and the sources' direct paths.
void order_each_bin(const RealGrid& matches, const BinMatrices& arrivals, float weight, Alignment& order) {
  const int sources = matches.rows();
  for_tiles(matches.tiles(), [&](Index tile) {
    Eigen::MatrixXd score(sources, sources);
    for (Index bin = tile * tile_bins; bin < std::min(matches.bins(), (tile + 1) * tile_bins); ++bin) {
      int* rows = &order[bin * sources];
      bool settled = true;
      for (int k = 0; k < sources; ++k) {
        for (int row = 0; row < sources; ++row)
          score(k, row) = matches.get(row, bin, k) + weight * arrivals.get(k, bin, row).real();
        settled = settled && score(k, rows[k]) >= score.row(k).maxCoeff();
      }
      if (!settled) std::ranges::copy(best_assignment(score), rows);
    }
  });
}

// How well each row's pattern matches each row's in the bin below: rows by those.
RealGrid links_of(const RealGrid& patterns) {
  RealGrid links(patterns.rows(), patterns.bins(), patterns.rows());
  for_tiles(patterns.tiles(), [&](Index tile) {
    Tile below(tile_bins, patterns.columns());
    for (int other = 0; other < patterns.rows(); ++other) {
      below.bottomRows<tile_bins - 1>() = tile_of(patterns, other, tile).topRows<tile_bins - 1>();
      below.row(0) = tile_of(patterns, other, std::max<Index>(tile - 1, 0)).row(tile_bins - 1);
      for (int row = 0; row < patterns.rows(); ++row) {
        Cell sum = Cell::Zero();
        for (Index t = 0; t < below.cols(); ++t) sum += Cell::Map(patterns.at(row, tile, t)) * below.col(t);
        Cell::Map(links.at(row, tile, other)) = sum;
      }
    }
  });
  return links;
}

// How far each row's phases are from each source's direct path, in the lowest `bins`: sources by rows.
RealGrid misfits_of(const BinMatrices& steering, Index bins) {
  constexpr float least = 5e-4F;  // Phases that agree better than this are as good as equal.
  const BinMatrices phases = relative_phases(steering);
  const BinMatrices paths = direct_paths(phases);
  const BinMatrices arrivals = covariance(paths, phases);
  RealGrid misfits(phases.rows(), std::min(bins, phases.bins()), phases.rows());
  for (int k = 0; k < phases.rows(); ++k) {
    float best = 0;
    for (Index m = 0; m < paths.columns(); ++m) best += std::abs(paths.get(k, 0, m));
    best /= static_cast<float>(paths.columns());
    for (Index tile = 0; tile < misfits.tiles(); ++tile) {
      for (int row = 0; row < phases.rows(); ++row)
        Cell::Map(misfits.at(k, tile, row)) = best * (1 + least) + 1e-9F - Cell::Map(arrivals.at(k, tile, row));
    }
  }
  return misfits;
}

struct Evidence {
  RealGrid matches;
  RealGrid misfits;
  RealGrid links;
};

// Swaps the sources i and j in whichever runs of bins gain by it. This is a Viterbi search with two states.
void swap_runs(int i, int j, const Evidence& evidence, Alignment& order) {
  const auto& [matches, misfits, links] = evidence;
  const int sources = matches.rows();
  // The more sources share the power, the less each share says, and the delays must not outvote that.
  const float delay_weight = 3 / static_cast<float>(sources - 1);
  constexpr float inertia = 0.2F;           // Where nothing tells, the long filters stay as they were fitted.
  std::vector<float> lead(matches.bins());  // By how much the best path that keeps a bin beats the best that swaps it.
  std::vector<float> bond(matches.bins());  // What it costs to swap just one of a bin and the bin below.
  for (Index bin = 0; bin < matches.bins(); ++bin) {
    const int a = order[bin * sources + i];
    const int b = order[bin * sources + j];
    lead[bin] =
        inertia + matches.get(a, bin, i) + matches.get(b, bin, j) - matches.get(a, bin, j) - matches.get(b, bin, i);
    if (bin < misfits.bins()) {
      // Low bins have small phases whichever way round they are, so only the ratio of the misfits tells.
      const float kept = misfits.get(i, bin, a) + misfits.get(j, bin, b);
      const float swapped = misfits.get(i, bin, b) + misfits.get(j, bin, a);
      lead[bin] += delay_weight * (swapped - kept) / (swapped + kept);
    }
    if (bin == 0) continue;
    const int c = order[(bin - 1) * sources + i];
    const int d = order[(bin - 1) * sources + j];
    // Echo can bend the delays of a whole band, but it leaves the neighbours at its ends plainly alike.
    const float link = links.get(a, bin, c) + links.get(b, bin, d) - links.get(a, bin, d) - links.get(b, bin, c);
    bond[bin] = link * link * link;
    const float passed = std::clamp(lead[bin - 1], -std::abs(bond[bin]), std::abs(bond[bin]));
    lead[bin] += bond[bin] > 0 ? passed : -passed;
  }
  float from_above = 0;
  for (Index bin = matches.bins() - 1; bin >= 0; --bin) {
    const bool swap = lead[bin] + from_above < 0;
    if (swap) std::swap(order[bin * sources + i], order[bin * sources + j]);
    from_above = swap ? -bond[bin] : bond[bin];
  }
}

Alignment present_order(const RealGrid& power) {
  Alignment order;
  for (Index i = 0; i < power.bins() * power.rows(); ++i) order.push_back(static_cast<int>(i % power.rows()));
  return order;
}

}  // namespace

Alignment align_bins(RealGrid power, const BinMatrices& steering) {
  power = share_envelopes(std::move(power));
  Alignment order = present_order(power);
  const BinMatrices phases = relative_phases(steering);
  BinMatrices arrivals(power.rows(), power.bins(), power.rows(), 0);
  const float weight = 0.6F * std::sqrt(static_cast<float>(phases.columns()));
  for (int pass = 0; pass < 5; ++pass) {
    if (pass > 0) arrivals = covariance(direct_paths(reordered(phases, order)), phases);
    const Alignment before = order;
    order_each_bin(likeness(power, power.tiles(), order), arrivals, weight, order);
    const Index moved =
        std::inner_product(order.begin(), order.end(), before.begin(), Index{0}, std::plus(), std::not_equal_to());
    // So few leave the sources' patterns and delays as they were.
    if (pass > 0 && moved < std::ssize(order) / 100) break;
  }
  // A bin's neighbours know its pattern better than the whole band does.
  for (const Index parts : {16, 16, 80, 80}) {
    order_each_bin(likeness(power, std::max<Index>(1, power.tiles() / parts), order), arrivals, weight / 2, order);
  }
  return order;
}

Alignment align_bands(RealGrid power, const BinMatrices& steering, Index low_bins) {
  power = share_envelopes(std::move(power));
  Alignment order = present_order(power);
  const Evidence evidence{likeness(power, power.tiles(), order), misfits_of(steering, low_bins), links_of(power)};
  for (int j = 1; j < power.rows(); ++j) {
    for (int i = 0; i < j; ++i) swap_runs(i, j, evidence, order);
  }
  return order;
}

}  // namespace unmix
