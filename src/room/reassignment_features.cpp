#include "room/reassignment_features.hpp"

#include <vector>

#include "bins/envelopes.hpp"
#include "core/numbers.hpp"
#include "kernels/bin_matrices.hpp"
#include "kernels/low_rank.hpp"
#include "room/envelope_correlations.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

constexpr Index most_bins = 512;

// A row for each pair of outputs, j * n + k, and a column for each bin.
using PairTable = Eigen::ArrayXXf;

// The outputs' lowest bins, and what several features need of them.
class Outputs {
 public:
  explicit Outputs(const Spectra& images)
      : count_(images.rows()), bins_(std::min(images.bins(), most_bins)), spectra_(count_, bins_, images.columns()) {
    for (int j = 0; j < count_; ++j) std::copy_n(images.at(j, 0), spectra_.row_stride(), spectra_.at(j, 0));
    covariances_ = covariance(spectra_, spectra_);
    power_ = tabulate([&](int j, int, Index bin) { return covariances_.get(j, bin, j).real() + 1e-20F; });
    share_ = power_ / sum_over_k(swapped(power_));
  }

  std::vector<PairTable> features() const {
    const PairTable same = tabulate([](int j, int k, Index) { return j == k ? 1.0F : 0.0F; });
    const float length = std::log(static_cast<float>(std::min<Index>(spectra_.columns(), 640)) / 320);
    std::vector<PairTable> all{
        same, share_, (smoothed(swapped(share_)) + 1e-3F).log() / 3,
        tabulate([](int, int, Index bin) { return std::log(static_cast<float>(bin + 1) / 32) / 2; }),
        PairTable::Constant(same.rows(), bins_, length)};

    // Two outputs that hold one source are copies of each other, early and late.
    const PairTable norms = power_.sqrt() * swapped(power_.sqrt());
    const PairTable in_phase = tabulate([&](int j, int k, Index bin) { return covariances_.get(j, bin, k).real(); });
    const PairTable late = 2 * (1 - same) * smoothed(echo() / norms);
    all.insert(all.end(), {(1 - same) * in_phase / norms, late, swapped(late)});

    // They rise and fall together, more than the same two do in other bins.
    BinMatrices to_unit_power = identity(count_, bins_, count_);
    scale_rows(to_unit_power, [&](int j, Index bin) { return 1 / std::sqrt(power_(j * count_, bin)); });
    const RealGrid power = output_power(to_unit_power, spectra_);
    const PairTable alone = 2 * (1 - same) * swapped(time_alone(power));
    const RealGrid magnitudes = magnitude_envelopes(power);
    const PairTable together = (1 - same) * correlations(magnitudes);
    const PairTable weight = power_.pow(0.3F);
    const Eigen::ArrayXf usual = (together * weight).rowwise().sum() / weight.rowwise().sum();
    all.insert(all.end(), {alone, smoothed(alone), smoothed(together), usual.replicate(1, bins_)});

    add_envelope_correlations(magnitudes, all);
    add_envelope_correlations(onset_envelopes(magnitudes), all);
    add_envelope_correlations(level_envelopes(power), all);
    return all;
  }

 private:
  template <class Value>
  PairTable tabulate(const Value& value) const {
    return PairTable::NullaryExpr(count_ * count_, bins_, [&](Index pair, Index bin) {
      return value(static_cast<int>(pair / count_), static_cast<int>(pair % count_), bin);
    });
  }

  PairTable from(const RealGrid& grid) const {
    return tabulate([&](int j, int k, Index bin) { return grid.get(j, bin, k); });
  }

  PairTable swapped(const PairTable& table) const {
    return tabulate([&](int j, int k, Index bin) { return table(k * count_ + j, bin); });
  }

  PairTable sum_over_k(const PairTable& table) const {
    return tabulate([&](int j, int, Index bin) { return table.col(bin).segment(j * count_, count_).sum(); });
  }

  PairTable smoothed(const PairTable& table) const {
    constexpr Index reach = 4;
    PairTable result = PairTable::Zero(table.rows(), bins_);
    for (Index bin = 0; bin < bins_; ++bin) {
      for (Index step = 1 - reach; step < reach; ++step) {
        result.col(bin) += static_cast<float>(reach - std::abs(step)) / square(reach) *
                           table.col(std::clamp<Index>(bin + step, 0, bins_ - 1));
      }
    }
    return result;
  }

  // How well output k's last six frames predict output j.
  PairTable echo() const {
    RealGrid sums(count_, bins_, count_, 0);
    for_tiles(spectra_.tiles(), [&](Index tile) {
      BinMatrices lagged(count_, tile_bins, count_);
      for (Index lag = 1; lag <= 6; ++lag) {
        const auto frames_from = [&](Index first) {
          return kernels::Cells{spectra_.at(0, tile, first), count_, spectra_.columns() - lag, spectra_.row_stride()};
        };
        kernels::adjoint_product(frames_from(lag), frames_from(0), 1 / static_cast<float>(spectra_.columns()),
                                 lagged.tile(0));
        for (int j = 0; j < count_; ++j) {
          for (int k = 0; k < count_; ++k) {
            Cell::Map(sums.at(j, tile, k)) += tile_of(lagged, j, 0).middleCols(2 * k, 2).square().rowwise().sum();
          }
        }
      }
    });
    return from(sums).sqrt();
  }

  // The share of output j's energy that comes while output k and its echo are 16 dB weaker. `power` has means of 1.
  PairTable time_alone(const RealGrid& power) const {
    RealGrid sums(count_, bins_, count_);
    for_tiles(sums.tiles(), [&](Index tile) {
      for (int j = 0; j < count_; ++j) {
        for (int k = 0; k < count_; ++k) {
          Cell sum = Cell::Zero();
          Cell echo = Cell::Zero();
          for (Index t = 0; t < power.columns(); ++t) {
            const auto own = Cell::Map(power.at(j, tile, t));
            echo = 0.6F * echo + 0.5F * Cell::Map(power.at(k, tile, t));
            sum += own.square() / (own + 40 * echo + 1e-9F);
          }
          Cell::Map(sums.at(j, tile, k)) = sum / static_cast<float>(power.columns());
        }
      }
    });
    return from(sums);
  }

  PairTable correlations(const RealGrid& envelopes) const {
    RealGrid sums(count_, bins_, count_);
    for_tiles(sums.tiles(), [&](Index tile) {
      for (int j = 0; j < count_; ++j) {
        for (int k = 0; k < count_; ++k) {
          kernels::inner_product(envelopes.at(j, tile), envelopes.at(k, tile), envelopes.columns(),
                                 sums.at(j, tile, k));
        }
      }
    });
    return from(sums);
  }

  // Source k's share of the bins whose envelopes correlate with this bin of j, the same smoothed, and their total.
  void add_envelope_correlations(const RealGrid& envelopes, std::vector<PairTable>& all) const {
    RealGrid weights(count_, bins_, 1);
    for (int k = 0; k < count_; ++k) {
      for (Index bin = 0; bin < bins_; ++bin) weights.set(k, bin, 0, std::pow(share_(k * count_, bin), 0.25F));
    }
    const EnvelopeCorrelations found = envelope_correlations(envelopes, weights);
    const PairTable correlated = from(found.anywhere) + 0.015F;
    const PairTable mean = sum_over_k(correlated) / static_cast<float>(count_);
    const PairTable lead = (correlated / mean).log();
    all.insert(all.end(), {lead, smoothed(lead), mean.log() / 3, smoothed(from(found.nearby)) / 3});
  }

  int count_;
  Index bins_;
  Spectra spectra_;
  BinMatrices covariances_;
  PairTable power_;  // Of output j.
  PairTable share_;  // Output j's, of the power of all.
};

}  // namespace

Eigen::MatrixXf reassignment_features(const Spectra& images) {
  const std::vector<PairTable> features = Outputs(images).features();
  Eigen::MatrixXf table(features.size(), features[0].size());
  for (Index row = 0; row < table.rows(); ++row) table.row(row) = features[row].reshaped().transpose();
  return table;
}

}  // namespace unmix
