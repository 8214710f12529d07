#include "room/long_filters.hpp"

#include <numbers>

#include "room/block_filtering.hpp"
#include "room/lbfgs.hpp"
#include "room/low_band.hpp"
#include "room/student.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/response.hpp"
#include "spectral/stft.hpp"

namespace unmix {
namespace {

using Eigen::ArrayXf;
using Eigen::VectorXf;

auto by_filter(VectorXf& taps, Index length) { return Eigen::ArrayXXf::Map(taps.data(), length, taps.size() / length); }

// The least-squares paths from the sources to the channels, on the bins of an FFT of `size`.
BinMatrices paths_to(AudioView channels, AudioView sources, Index size) {
  const Stft stft(size, 2);
  return response_of(filters_from_stft(regression(stft.analyse(channels), stft.analyse(sources))), size);
}

// Returns the mean of log |det G|^2, and turns G into its gradient. A notch in G counts as 40 dB deep at most, which
// keeps the cost smooth between the bins.
double log_volume(BinMatrices& gains) {
  constexpr float deepest_notch = 1e-4F;
  BinMatrices gram = covariance(gains, gains);
  load_diagonal(gram, deepest_notch, 1e-12F);
  BinMatrices slope = identity(gram.rows(), gram.bins(), gram.rows());
  const double log_determinant = solve_in_place(gram, slope);
  load_diagonal(slope, deepest_notch, 0);
  gains = product(slope, gains);
  return log_determinant / 2;
}

// Roughly a Gaussian prior on the taps, whose variance falls with the square of the lag.
ArrayXf lag_penalties(const FilterBank& filters, double shrinkage, AudioView audio) {
  const auto lags = ArrayXf::LinSpaced(filters.taps, -filters.lead, filters.taps - 1 - filters.lead) / audio.rate();
  return lags.square() * static_cast<float>(shrinkage / audio.seconds());
}

// Steps are smaller towards the ends of the filters, so that those fade out.
ArrayXf step_sizes(const FilterBank& filters, const ArrayXf& penalties) {
  const Index lead = filters.lead;
  const float quarter_turn = std::numbers::pi_v<float> / 2;
  ArrayXf angles(filters.taps);
  angles << ArrayXf::LinSpaced(lead + 1, 0, quarter_turn).tail(lead),
      ArrayXf::LinSpaced(filters.taps - lead + 1, quarter_turn, 0).head(filters.taps - lead);
  return angles.sin().square() / (1 + penalties / (student::weight - 1));
}

}  // namespace

std::vector<double> fit_long_filters(AudioView white, const LongFilterStage& plan, FilterBank& filters,
                                     const std::function<void()>& after_evaluation) {
  if (const int factor = plan.band_hz > 0 ? decimation_for(plan.band_hz, white.rate()) : 1; factor > 1) {
    LongFilterStage whole = plan;
    whole.band_hz = 0;
    FilterBank low = low_band(filters, factor);
    std::vector<double> costs = fit_long_filters(low_band(white, factor), whole, low, after_evaluation);
    filters = with_low_band(filters, std::move(low), factor);
    return costs;
  }
  const Index taps = nearest_fft_size(2 * plan.filter_seconds * white.rate()) / 2;
  const auto lead = static_cast<Index>(plan.future_share * static_cast<double>(taps));
  const int sources = filters.outputs;
  BlockFiltering blocks(white, taps, lead);
  Audio outputs = Audio::uninitialised(sources, white.frames(), white.rate());
  Audio scores = Audio::uninitialised(sources, white.frames(), white.rate());

  BinMatrices response = response_of(trimmed(filters, taps, lead), blocks.size());
  blocks.filter(response, outputs);
  scale_rows(response, student::best_gains(outputs));
  filters = taps_of(response, taps, lead);

  const bool spare_microphones = sources < white.channels();
  BinMatrices paths;
  if (spare_microphones) {
    blocks.filter(response_of(filters, blocks.size()), outputs);
    paths = paths_to(white, outputs, blocks.size());
  }
  const BinMatrices paths_adjoint = spare_microphones ? adjoint(paths) : paths;
  const ArrayXf penalties = lag_penalties(filters, plan.shrinkage, white);
  const ArrayXf steps = step_sizes(filters, penalties);

  const auto cost = [&](const FilterBank& trial, VectorXf& gradient) {
    response = response_of(trial, blocks.size());
    blocks.filter(response, outputs);
    double total = student::cost(outputs, scores);
    BinMatrices slope = blocks.correlate(scores);
    if (spare_microphones) response = product(response, paths);
    total -= log_volume(response);
    if (spare_microphones) response = product(response, paths_adjoint);
    as_array(slope) = 2 * student::weight * as_array(slope) - 2.0F / sources * as_array(response);
    gradient = as_vector(taps_of(slope, taps, lead));
    if (plan.shrinkage > 0) {
      const auto point = Eigen::ArrayXXf::Map(trial.coefficients.data(), taps, gradient.size() / taps);
      total += (point.square().colwise() * penalties).sum();
      by_filter(gradient, taps) += 2 * (point.colwise() * penalties);
    }
    after_evaluation();
    return total;
  };
  const auto precondition = [&](VectorXf& direction) { by_filter(direction, taps).colwise() *= steps; };
  return minimise_lbfgs({cost, precondition, plan.evaluations}, filters);
}

}  // namespace unmix
