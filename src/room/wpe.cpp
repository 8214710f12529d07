#include "room/wpe.hpp"

#include "bins/floors.hpp"
#include "core/parallel.hpp"
#include "kernels/bin_matrices.hpp"
#include "kernels/demixing.hpp"
#include "kernels/prediction.hpp"
#include "room/lbfgs.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/response.hpp"
#include "spectral/stft.hpp"

namespace unmix {
namespace {

// The work on one tile of bins. The weighted correlation of two channels at the lags i and i + d is the sum over t of
// weight(t + i) a(t) conj b(t - d), so one product serves every i: half the arithmetic of a plain matrix product.
class TilePredictor {
 public:
  TilePredictor(const Spectra& spectra, Index tile, int microphones, const WpeSettings& plan)
      : plan_(plan),
        microphones_(microphones),
        unknowns_(microphones * plan.taps),
        reach_(plan.delay + plan.taps - 1),
        frames_(spectra.columns()),
        padded_(spectra.rows(), tile_bins, reach_ + frames_, 0),
        weights_(1, tile_bins, frames_ + reach_, 0),
        sums_(unknowns_ + spectra.rows(), tile_bins, unknowns_) {
    for (int a = 0; a < spectra.rows(); ++a) {
      std::copy_n(spectra.at(a, tile), spectra.tile_stride(), padded_.at(a, 0, reach_));
      for (int b = 0; b < microphones; ++b) {
        for (int lag = a <= b ? 0 : 1; lag <= reach_; ++lag) products_.push_back(product_of(a, b, lag));
      }
    }
  }

  void predict(kernels::MutableCells filters) {
    const kernels::Cells heard{padded_.at(0, 0, reach_), microphones_, frames_, padded_.row_stride()};
    auto weights = tile_of(weights_, 0, 0).leftCols(frames_);
    Cell floor = Cell::Zero();
    for (int round = 0; round < plan_.rounds; ++round) {
      const kernels::Cells so_far{filters.data, microphones_, round == 0 ? 0 : unknowns_, filters.row_stride};
      kernels::prediction_error(so_far, heard, plan_.delay, weights.data());
      if (round == 0) floor = weights.rowwise().mean() * quietest_frame + floors::bin;
      for (auto frame : weights.colwise()) frame = frame.max(floor).inverse();
      solve(filters);
    }
  }

 private:
  static constexpr float quietest_frame = 1e-4F;  // Of the mean power: a quieter one gets no more weight.
  static constexpr float ridge = 1e-4F;           // Keeps the solve within single precision.
  static constexpr Index frames_in_cache = 64;

  struct Product {
    const float* a;
    const float* b;
    std::vector<kernels::WeightedSum> sums;
  };

  // The unknowns are ordered from the oldest frame on, so that the sums fill the lower triangle.
  int unknown(int channel, int lag) const { return unknowns_ - 1 - ((lag - plan_.delay) * microphones_ + channel); }

  Product product_of(int a, int b, int lag) {
    Product product{padded_.at(a, 0, reach_), padded_.at(b, 0, reach_ - lag), {}};
    if (lag >= plan_.delay) product.sums.push_back({weights_.at(0, 0), sums_.at(unknowns_ + a, 0, unknown(b, lag))});
    for (int i = plan_.delay; a < microphones_ && i + lag <= reach_; ++i) {
      product.sums.push_back({weights_.at(0, 0, i), sums_.at(unknown(a, i), 0, unknown(b, i + lag))});
    }
    return product;
  }

  void solve(kernels::MutableCells filters) {
    as_array(sums_) = 0;
    for (Index first = 0; first < frames_; first += frames_in_cache) {
      const Index end = std::min(first + frames_in_cache, frames_);
      for (const auto& [a, b, sums] : products_) kernels::add_weighted_correlations(a, b, first, end, sums);
    }
    for (int i = 0; i < unknowns_; ++i) {
      auto diagonal = Cell::Map(sums_.at(i, 0, i));
      diagonal += diagonal * ridge + floors::variance;
    }
    kernels::divide_by_positive(sums_.tile(0));
    for (int row = 0; row < filters.rows; ++row) {
      for (int i = 0; i < unknowns_; ++i) {
        std::copy_n(sums_.at(unknowns_ + row, 0, unknowns_ - 1 - i), Spectra::cell,
                    filters.row(row) + i * Spectra::cell);
      }
    }
  }

  WpeSettings plan_;
  int microphones_;
  int unknowns_;
  int reach_;
  Index frames_;
  Spectra padded_;    // With silence before the first frame.
  RealGrid weights_;  // With zeros after the last.
  BinMatrices sums_;  // The correlations of the past with itself, above those of the present with the past.
  std::vector<Product> products_;
};

// Enough for `echo_seconds`, unless they would cost too much or fit chance: each unknown takes its share of the talker
// out with the echo.
int taps_for(const Spectra& spectra, int microphones, double hop_seconds, double echo_seconds) {
  constexpr double frames_per_unknown = 7;
  constexpr double most_unknowns = 96;
  const double unknowns = std::min(most_unknowns, static_cast<double>(spectra.columns()) / frames_per_unknown);
  return static_cast<int>(std::min(echo_seconds / hop_seconds, unknowns / microphones));
}

FilterBank echo_filters(AudioView audio, int microphones, const Stft& stft, int delay, double echo_seconds) {
  const Spectra spectra = stft.analyse(audio);
  const double hop_seconds = static_cast<double>(stft.hop()) / audio.rate();
  const WpeSettings plan{taps_for(spectra, microphones, hop_seconds, echo_seconds), delay};
  if (plan.taps == 0) return {};

  // Each tap of G is a filter of its own, which acts that many hops late.
  const FilterBank parts = filters_from_stft(predict_echo(spectra, microphones, plan));
  const Index lead = std::max<Index>(0, parts.lead - plan.delay * stft.hop());
  const auto start_of = [&](int tap) { return lead - parts.lead + (plan.delay + tap) * stft.hop(); };
  FilterBank filters(audio.channels(), microphones, start_of(plan.taps - 1) + parts.taps, lead);
  for (int channel = 0; channel < parts.outputs; ++channel) {
    for (int part = 0; part < parts.inputs; ++part) {
      float* sum = &filters.filter(channel, part % microphones)[start_of(part / microphones)];
      Eigen::ArrayXf::Map(sum, parts.taps) += Eigen::ArrayXf::Map(parts.filter(channel, part).data(), parts.taps);
    }
  }
  return filters;
}

}  // namespace

BinMatrices predict_echo(const Spectra& spectra, int microphones, const WpeSettings& plan) {
  BinMatrices filters(spectra.rows(), spectra.bins(), Index{microphones} * plan.taps);
  parallel_for(spectra.tiles(),
               [&](Index tile) { TilePredictor(spectra, tile, microphones, plan).predict(filters.tile(tile)); });
  return filters;
}

FilterBank wpe_filters(AudioView audio, int microphones) {
  // Two hops are then the 48 ms of early sound. More overlap takes three times as long, and does no better.
  return echo_filters(audio, microphones, Stft::of_seconds(0.048, audio.rate(), 2), /*delay=*/2, /*echo_seconds=*/0.5);
}

FilterBank own_echo_filter(AudioView source) {
  // Any sooner, and it would take a voice's pitch for an echo.
  return echo_filters(source, 1, Stft::of_seconds(0.032, source.rate(), 4), /*delay=*/2, /*echo_seconds=*/0.3);
}

FilterBank without(const FilterBank& echo) {
  FilterBank filters(echo.inputs, echo.inputs, echo.taps, echo.lead);
  as_vector(filters) = -as_vector(echo).head(as_vector(filters).size());
  for (int m = 0; m < filters.inputs; ++m) filters.filter(m, m)[filters.lead] += 1;
  return filters;
}

}  // namespace unmix
