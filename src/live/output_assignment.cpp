#include "live/output_assignment.hpp"

#include "core/assignment.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/response.hpp"
#include "spectral/stft.hpp"

namespace unmix {
namespace {

// Long enough to outvote the muddled rounds that follow a move.
constexpr std::size_t rounds_remembered = 30;

// Between the directions a and b, as a mean over the bins: -log(1 - cos^2), which a close match dominates. The bins
// count as they do in speech, since filters can have the faint treble the wrong way round.
Eigen::MatrixXd likeness(const BinMatrices& a, const BinMatrices& b, const BinMatrices& precision) {
  constexpr double corner_bin = 128;  // 1 kHz.
  const BinMatrices weighted = product(a, precision);
  const BinMatrices cross = covariance(weighted, b);
  const BinMatrices a_powers = covariance(weighted, a);
  const BinMatrices b_powers = covariance(product(b, precision), b);
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(a.rows(), b.rows());
  for (int k = 0; k < a.rows(); ++k) {
    for (int j = 0; j < b.rows(); ++j) {
      for (Index bin = 0; bin < a.bins(); ++bin) {
        const double powers = std::abs(a_powers.get(k, bin, k).real() * b_powers.get(j, bin, j).real());
        const double cosine_squared = std::min(1.0, std::norm(cross.get(k, bin, j)) / (powers + 1e-30));
        sums(k, j) += std::log(1.05 / (1.05 - cosine_squared)) / (1 + square(static_cast<double>(bin) / corner_bin));
      }
    }
  }
  return sums / static_cast<double>(a.bins());
}

}  // namespace

FilterBank moved_to(const std::vector<int>& places, int outputs, const FilterBank& filters) {
  FilterBank result(outputs, filters.inputs, filters.taps, filters.lead);
  for (int k = 0; k < filters.outputs; ++k) {
    std::copy_n(filters.filter(k, 0).data(), filters.at(1, 0), result.filter(places[k], 0).data());
  }
  return result;
}

int reference_in(const Excerpt& excerpt, int reference) {
  return static_cast<int>(std::ranges::find(excerpt.channels, reference) - excerpt.channels.begin()) % excerpt.useful;
}

ChannelMap::ChannelMap(const Excerpt& excerpt, int channels)
    : to_excerpt(Eigen::MatrixXf::Zero(excerpt.useful, channels)), to_stream(to_excerpt.transpose()) {
  for (int m = 0; m < excerpt.useful; ++m) {
    to_stream(excerpt.channels[m], m) = static_cast<float>(excerpt.levels[m]);
    to_excerpt(m, excerpt.channels[m]) = static_cast<float>(1 / excerpt.levels[m]);
  }
}

std::vector<int> OutputAssignment::assign(AudioView sources, const Excerpt& excerpt, const ChannelMap& map) {
  const Stft stft = Stft::of_seconds(0.128, sources.rate(), 2);
  const Spectra microphones = stft.analyse(excerpt.microphones());
  const BinMatrices precision = precision_of(microphones);
  const BinMatrices directions = covariance(stft.analyse(sources), microphones);

  // With nothing else to go by, the loudest stays where the microphone was.
  Eigen::MatrixXd votes = Eigen::MatrixXd::Zero(sources.channels(), outputs_);
  for (int k = 0; history_.empty() && k < sources.channels(); ++k) {
    votes(k, 0) = Eigen::VectorXf::Map(sources[k].data(), sources.frames()).squaredNorm();
  }
  votes.rowwise() -= Eigen::RowVectorXd::LinSpaced(outputs_, 1e-6, 1e-6 * outputs_);  // Free ones go in order.
  for (const FilterBank& earlier : history_) {
    votes.leftCols(earlier.outputs) +=
        likeness(directions, response_of(after_matrix(map.to_excerpt.transpose(), earlier), stft.size()), precision);
  }
  const std::vector<int> places = best_assignment(votes);
  const FilterBank correlations = taps_of(directions, stft.size(), 0);
  history_.push_back(
      moved_to(places, std::ranges::max(places) + 1, after_matrix(map.to_stream.transpose(), correlations)));
  forget_all_but(rounds_remembered);
  return places;
}

void OutputAssignment::forget_all_but(std::size_t rounds) {
  while (history_.size() > rounds) history_.pop_front();
}

}  // namespace unmix
