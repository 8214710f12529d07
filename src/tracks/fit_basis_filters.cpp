#include "tracks/fit_basis_filters.hpp"

#include "core/statistics.hpp"
#include "kernels/bin_matrices.hpp"
#include "kernels/bleed.hpp"
#include "kernels/demixing.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

using kernels::complex_cell;

constexpr float worth = 0.3F;  // Of a frame, or of a tap: it overlaps its neighbours.

// The weighted least-squares problem of one path in one tile. Its unknowns are the taps of all shapes in a row.
class PathFit {
 public:
  PathFit(const Canceller& canceller, BleedPath& path) : canceller_(canceller), path_(path) {
    for (Index k = 0; k < canceller.shapes_of(path); ++k) starts_.push_back(starts_.back() + taps(k));
    sums_ = BinMatrices(unknowns() + 1, tile_bins, unknowns(), 0);
    taps_ = BinMatrices(1, tile_bins, unknowns());
    for (Index k = 0; k < shapes(); ++k) std::copy_n(stored(k), taps(k) * complex_cell, taps_.at(0, 0, starts_[k]));
  }

  // `rest` is the track without this path's bleed. The product of two frames d apart serves every pair of taps d apart.
  void gather(const Eigen::ArrayXXf& gains, const RealGrid& weights, const Spectra& rest) {
    const Index frames = canceller_.frames();
    const auto pair = [&](Index k, Index m) {
      return static_cast<int>(std::max(k, m) * (std::max(k, m) + 1) / 2 + std::min(k, m));
    };
    RealGrid scaled(pair(shapes(), 0) + static_cast<int>(shapes()), tile_bins, frames + taps(0), 0);
    for (Index k = 0; k < shapes(); ++k) {
      for (Index m = 0; m <= k; ++m) {
        const Eigen::ArrayXf both = gains.col(k) * gains.col(m);
        kernels::scale_frames(both.data(), weights.at(0, 0), frames, scaled.at(pair(k, m), 0));
      }
      kernels::scale_frames(&gains(0, k), weights.at(0, 0), frames, scaled.at(pair(shapes(), k), 0));
    }
    struct Product {
      const float* a;
      const float* b;
      std::vector<kernels::WeightedSum> sums;
    };
    std::vector<Product> products;
    const float* reference = canceller_.reference(path_);
    for (Index d = 0; d < taps(0); ++d) {
      // Row u and column v hold the sum of w z_u conj z_v. Only v <= u is needed, so for u < v it is turned afterwards.
      Product among{reference, reference - d * complex_cell, {}};
      Product with_rest{rest.at(0, 0), among.b, {}};
      for (Index m = 0; m < shapes(); ++m) {
        if (d < taps(m)) with_rest.sums.push_back({scaled.at(pair(shapes(), m), 0), entry(unknowns(), starts_[m] + d)});
        for (Index k = 0; k < shapes(); ++k) {
          for (Index l = 0; l < taps(k) && l + d < taps(m) && (d > 0 || k <= m); ++l)
            among.sums.push_back({scaled.at(pair(k, m), 0, l), entry(starts_[k] + l, starts_[m] + l + d)});
        }
      }
      products.push_back(std::move(among));
      products.push_back(std::move(with_rest));
    }
    constexpr Index frames_in_cache = 48;
    for (const Range& run : canceller_.live_frames(path_)) {
      for (Index first = run.first; first < run.end(); first += frames_in_cache) {
        for (const auto& [a, b, sums] : products)
          kernels::add_weighted_correlations(a, b, first, std::min(first + frames_in_cache, run.end()), sums);
      }
    }
    for (int u = 0; u < unknowns(); ++u) {
      for (int v = 0; v < u; ++v) {
        real(u, v) += real(v, u);
        imaginary(u, v) -= imaginary(v, u);
      }
    }
  }

  void solve() {
    constexpr float ridge = 1e-5F;  // Keeps the solve within single precision.
    Eigen::ArrayXf variances = first_variances();
    const Eigen::ArrayXf most = 4 * variances;
    for (int round = 0; round < 3; ++round) {
      if (round > 0) variances = variances_of_taps(worth * variances).min(most);
      BinMatrices stack = sums_;
      for (int u = 0; u < unknowns(); ++u)
        Cell::Map(stack.at(u, 0, u)) = real(u, u) * (1 + ridge) + 1 / (worth * variances[u]);
      kernels::divide_by_positive(stack.tile(0));
      std::copy_n(stack.at(unknowns(), 0), taps_.tile_stride(), taps_.at(0, 0));
    }
    if (!as_array(taps_).allFinite()) as_array(taps_) = 0;
    auto cells = tile_of(taps_, 0, 0);
    const float faint = std::max(1e-6F * cells.square().sum(), 1e-6F * path_.level);
    for (Index k = 0; k < shapes(); ++k) {
      for (Index u = starts_[k + 1] - 1; u >= starts_[k] && cells.middleCols(2 * u, 2).square().sum() < faint; --u)
        cells.middleCols(2 * u, 2) = 0;
      std::copy_n(taps_.at(0, 0, starts_[k]), taps(k) * complex_cell, stored(k));
    }
  }

 private:
  Index shapes() const { return std::ssize(starts_) - 1; }
  Index taps(Index shape) const { return path_.shapes[shape].columns(); }
  int unknowns() const { return static_cast<int>(starts_.back()); }
  float* stored(Index shape) { return path_.shapes[shape].at(0, canceller_.tile()); }
  float* entry(Index row, Index column) { return sums_.at(static_cast<int>(row), 0, column); }
  Eigen::Map<Cell> real(int row, int column) { return Cell::Map(entry(row, column)); }
  Eigen::Map<Cell> imaginary(int row, int column) { return Cell::Map(entry(row, column) + tile_bins); }

  // The direct sound, and an echo that dies away.
  Eigen::ArrayXf first_variances() const {
    constexpr float direct = 0.3F;
    constexpr float further_shape = 0.3F;
    constexpr float decay = 0.6F;
    Eigen::ArrayXf variances(unknowns());
    for (Index k = 0; k < shapes(); ++k) {
      for (Index l = 0; l < taps(k); ++l) {
        const auto late = static_cast<float>(std::abs(l - path_lead));
        variances[starts_[k] + l] = path_.level * direct * (k == 0 ? 1 : further_shape) * std::pow(decay, late);
      }
    }
    return variances;
  }

  // The taps' power, over the number of bins in which the evidence outweighs the prior.
  Eigen::ArrayXf variances_of_taps(const Eigen::ArrayXf& earlier) {
    Eigen::ArrayXf variances(unknowns());
    for (int u = 0; u < unknowns(); ++u) {
      const Cell evidence = real(u, u) * earlier[u] * worth;
      variances[u] =
          tile_of(taps_, 0, 0).middleCols(2 * u, 2).square().sum() / ((evidence / (1 + evidence)).sum() + 1e-3F);
    }
    return variances.max(1e-9F * path_.level);
  }

  const Canceller& canceller_;
  BleedPath& path_;
  std::vector<Index> starts_{0};  // Of each shape among the unknowns.
  BinMatrices sums_;              // The references' correlations with each other, above those with the track.
  BinMatrices taps_;
};

// Among the frames in which the path's source is loud, the track's own is silent in the quietest. Where it plainly is,
// the worst count too: what is taken for a source there would be filtered back into the track that it came from.
float leftover_of(const Canceller& canceller, const Trajectory& trajectory, const BleedPath& path, const Spectra& rest,
                  const RealGrid& weights) {
  RealGrid echoing(1, tile_bins, canceller.frames(), 0);
  canceller.add_echoing_power(path, 1, echoing);
  const Eigen::ArrayXf source = tile_of(echoing, 0, 0).colwise().sum();
  Eigen::ArrayXf left(canceller.frames());
  kernels::frame_powers(rest.at(0, 0), canceller.frames(), left.data());
  const float loud = 0.1F * quantile(std::vector<float>(source.begin(), source.end()), 0.97);
  std::vector<float> ratios;
  std::vector<float> at_rest;
  for (Index t = 0; t < canceller.frames(); ++t) {
    if (!(source[t] > loud && weights.get(0, 0, t) > 0)) continue;
    ratios.push_back(left[t] / source[t]);
    if (trajectory.leading(t, path.to) == 0) at_rest.push_back(ratios.back());
  }
  if (ratios.empty()) return path.level;
  return std::min(path.level, std::max(2 * quantile(ratios, 0.25), at_rest.empty() ? 0 : quantile(at_rest, 0.8)));
}

}  // namespace

void fit_basis_filters(Canceller& canceller, const Trajectory& trajectory, TrackSet& set) {
  Spectra scratch(1, tile_bins, canceller.frames());
  for (int track = 0; track < set.tracks(); ++track) {
    Spectra rest = canceller.cleaned(track);
    const RealGrid weights = canceller.weights(track, rest);
    for (Index p = 0; p < std::ssize(set.paths); ++p) {
      BleedPath& path = set.paths[p];
      if (path.to != track) continue;
      const auto subtract_times = [&](float sign) {
        for (Index k = 0; k < canceller.shapes_of(path); ++k) {
          const float* first = path.shapes[k].at(0, canceller.tile());
          Buffer<float> taps(first, first + path.shapes[k].tile_stride());
          for (float& value : taps) value *= sign;
          canceller.subtract(p, k, taps, rest, scratch.at(0, 0));
        }
      };
      subtract_times(-1);
      PathFit fit(canceller, path);
      fit.gather(trajectory.gains[p], weights, rest);
      fit.solve();
      subtract_times(1);
    }
    for (BleedPath& path : set.paths) {
      if (path.to == track) path.leftover[canceller.tile()] = leftover_of(canceller, trajectory, path, rest, weights);
    }
    canceller.restrain(track, rest);
    canceller.refer_to(track, rest);
  }
}

}  // namespace unmix
