#include "room/features.hpp"

#include "core/as_vector.hpp"
#include "core/linear_algebra.hpp"
#include "core/parallel.hpp"
#include "room/directions.hpp"
#include "room/distinctness.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/fft.hpp"

namespace unmix {
namespace {

using Eigen::ArrayXf;
using Eigen::ArrayXXf;

// How much standardised columns move alike, from 0 to 1.
double agreement(const ArrayXXf& columns) { return columns.rowwise().mean().square().mean(); }

// The log power, down to 20 dB under the mean of its band.
ArrayXXf levels(const ArrayXXf& powers) {
  return (powers.rowwise() / (powers.colwise().mean() + 1e-30F).eval() + 0.01F).log();
}

// For each point, the share of its power that is neither the echo of earlier ones nor background.
ArrayXXf onsets(const ArrayXXf& powers) {
  const ArrayXXf echo = with_echo(powers);
  const Index later = powers.rows() - 1;
  ArrayXXf shares = ArrayXXf::Zero(powers.rows(), powers.cols());
  for (Index band = 0; band < powers.cols(); ++band) {
    const auto expected = 2 * echo.col(band).head(later) + background(powers.col(band)) + 0.01F;
    shares.col(band).tail(later) = (1 - expected / (powers.col(band).tail(later) + 1e-9F)).max(0);
  }
  return shares;
}

double bass_agreement(const ArrayXXf& lead) {
  const ArrayXXf bass = lead.leftCols(5).rowwise().mean();
  const ArrayXXf middle = lead.middleCols(7, std::min(low_bands, lead.cols() - 7)).rowwise().mean();
  return (standardised(bass) * standardised(middle)).mean();
}

double presence(const ArrayXXf& powers) {
  const ArrayXf total = powers.rowwise().mean();
  const Index span = std::min<Index>(48, total.size() / 2);  // 1.5 s, which bridges the pauses of speech.
  ArrayXf spans(total.size() - span + 1);
  for (Index t = 0; t < spans.size(); ++t) spans[t] = total.segment(t, span).mean();
  return square(spans.sqrt().mean()) / (spans.mean() + 1e-30F);
}

// The peak of a generalised autocorrelation below 2 kHz, at pitches from 67 to 400 Hz. Loud frames count more.
double voicing(const Spectra& spectra, int row) {
  constexpr Index bins = 128;
  Fft fft(2 * bins);
  Eigen::Array<float, bins, 1> power;
  double peaks = 0;
  double weights = 1e-30;
  for (Index t = 0; t < spectra.columns(); t += 2) {
    for (Index tile = 0; tile < bins / tile_bins; ++tile) {
      const float* cell = spectra.at(row, tile, t);
      power.segment<tile_bins>(tile * tile_bins) = Cell::Map(cell).square() + Cell::Map(cell + tile_bins).square();
    }
    power.head<5>() = 0;
    const double weight = std::sqrt(power.sum());
    power = power.sqrt().sqrt();
    std::ranges::copy(power, fft.spectrum());
    fft.spectrum()[bins] = 0;
    fft.inverse();
    peaks += weight * ArrayXf::Map(fft.samples() + 10, 50).maxCoeff() / (fft.samples()[0] + 1e-30);
    weights += weight;
  }
  return peaks / weights;
}

// An echo or a leak follows from the others' levels a moment before. Both are standardised.
double novelty(const ArrayXXf& own, const ArrayXXf& others) {
  constexpr std::array<Index, 4> lags{0, 1, 3, 5};
  const Index frames = own.rows() - lags.back();
  const auto earlier = [&](Index i) { return others.middleRows(lags.back() - lags[i], frames); };
  Eigen::MatrixXd products = Eigen::MatrixXd::Identity(lags.size(), lags.size());
  Eigen::VectorXd targets(lags.size());
  for (Index i = 0; i < targets.size(); ++i) {
    targets[i] = (earlier(i) * own.bottomRows(frames)).sum();
    for (Index j = 0; j < targets.size(); ++j) products(i, j) += (earlier(i) * earlier(j)).sum();
  }
  const Eigen::VectorXd weights = inverse(products) * targets;
  ArrayXXf surprise = own.bottomRows(frames);
  for (Index i = 0; i < weights.size(); ++i) surprise -= static_cast<float>(weights[i]) * earlier(i);
  return log_of_share(agreement(surprise));
}

// Two voices seldom begin in the same bin at once, but one voice in two outputs always does.
std::vector<double> crosstalk(const Spectra& spectra) {
  const RealGrid powers = powers_of(spectra);
  std::vector<double> own(powers.rows(), 1e-9);
  std::vector<double> shared(powers.rows());
  for (Index tile = 0; tile < powers.tiles() * 3 / 4; ++tile) {
    const Tile all = total_of(powers, tile);
    const Tile onset = bin_onsets(all.colwise() / Cell(all.rowwise().mean()));
    for (int k = 0; k < powers.rows(); ++k) {
      const Tile share = tile_of(powers, k, tile) / all;
      own[k] += (onset * share).sum();
      shared[k] += (onset * share * (1 - share)).sum();
    }
  }
  for (int k = 0; k < powers.rows(); ++k) shared[k] = log_of_share(shared[k] / own[k]);
  return shared;
}

OutputFeatures features_in_bands(const Bands& bands, const ArrayXXf& onset, int output) {
  const ArrayXXf& own = bands.own[output];
  const ArrayXXf others = bands.others(output);
  const Contest contest(own, others);
  const ArrayXf means = own.colwise().mean();
  const ArrayXf energies = means * bands.units.transpose();
  const ArrayXXf level = levels(own);
  const ArrayXXf change = level.bottomRows(level.rows() - 2) - level.topRows(level.rows() - 2);
  const Index novel_bands = own.cols() / 2;
  const ArrayXXf share = own / (bands.all + 1e-9F);
  const ArrayXXf own_onset = onset * share;
  const float alone = (onset * share.max(0.01F).square().square().square()).leftCols(low_bands).sum();
  return {
      .dominance = log_of_share(contest.dominance.mean()),
      .low_dominance = log_of_share(contest.dominance.head(low_bands).mean()),
      .coherence = log_of_share(contest.coherence),
      .weighted_dominance = (contest.dominance * energies).sum() / (energies.sum() + 1e-30),
      .bass_agreement = bass_agreement(contest.lead),
      .depth = -(contest.backgrounds / (means + 1e-30F) + faint_power).log().mean(),
      .presence = presence(own),
      .novelty = novelty(standardised(level.leftCols(novel_bands)), standardised(levels(others.leftCols(novel_bands)))),
      .onset_coherence = log_of_share(agreement(standardised(change))),
      .onset_lead = (own_onset * ((own + 1e-4F) / (others + 1e-4F)).log()).sum() / (own_onset.sum() + 1e-9),
      .onset_dominance =
          log_of_share(static_cast<double>(bands.own.size()) * alone / (onset.leftCols(low_bands).sum() + 1e-9)),
  };
}

double residual_dominance(AudioView outputs, AudioView reference, const Bands& bands) {
  Audio residual(reference);
  for (int k = 0; k < outputs.channels(); ++k) as_vector(residual[0]) -= as_vector(outputs[k]);
  const ArrayXXf powers = band_powers(low_spectra(residual), 0, residual.rate()).rowwise() / bands.units;
  return Contest(powers.min(1e6F), bands.all).dominance.mean();
}

}  // namespace

Features features_of(AudioView outputs, AudioView microphones, AudioView reference) {
  const Spectra spectra = low_spectra(outputs);
  const Bands bands(spectra, outputs.rate());
  const ArrayXXf onset = onsets(bands.all);
  const std::vector<Direction> directions = directions_of(spectra, microphones);
  const std::vector<double> crosstalks = crosstalk(spectra);
  Features features{std::vector<OutputFeatures>(outputs.channels()), {}};
  parallel_for(outputs.channels(), [&](Index index) {
    const auto k = static_cast<int>(index);
    OutputFeatures& output = features.outputs[k];
    output = features_in_bands(bands, onset, k);
    output.voicing = voicing(spectra, k);
    output.crosstalk = crosstalks[k];
    output.focus = directions[k].focus;
    output.directness = directions[k].directness;
    output.placement = directions[k].placement;
    output.misplacement = directions[k].misplacement;
  });
  // No further than the scenes of the fit go.
  features.run.outputs = std::log(std::min(outputs.channels(), 8));
  features.run.seconds = std::log(std::clamp(outputs.seconds(), 2.0, 18.0));
  if (outputs.channels() < microphones.channels()) {
    features.run.spare_microphones = 1;
    if (reference.channels() > 0) features.run.residual_dominance = residual_dominance(outputs, reference, bands);
  }
  return features;
}

}  // namespace unmix
