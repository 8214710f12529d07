#include "diagnosis/mix_fit.hpp"

#include <algorithm>

#include "core/linear_algebra.hpp"

namespace unmix {
namespace {

/// A probe of the channel to be explained.
struct Target {
  Index probe = 0;
  Eigen::VectorXcd spectrum;
  Eigen::MatrixXcd clipping;  ///< What a clipper adds to its input is close to a positive sum of these.
  Eigen::VectorXd whitening;  ///< Flattens the spectrum, down to 40 dB below its peak.
};

/// Nothing if the sound is so narrow that any few channels would add up to it.
std::optional<Target> target_at(Probes& probes, Index probe, int channel, Index lag) {
  const Eigen::MatrixXcd spectra = probes.powers_of(probe, channel, lag);
  const Track power = moving_mean(spectra.col(0).array().abs2(), 2);
  const double floor = 1e-4 * power.maxCoeff();
  if (4 * (power > floor).count() < power.size()) return {};
  return Target{probe, spectra.col(0), -spectra.rightCols(2), (power + floor).rsqrt()};
}

/// Complex numbers as pairs of real ones, since the gains are real.
Eigen::Map<const Eigen::MatrixXd> as_real(const Eigen::MatrixXcd& matrix) {
  return {reinterpret_cast<const double*>(matrix.data()), 2 * matrix.rows(), matrix.cols()};
}

/// Non-negative least squares, by adding the column that helps most for as long as one clearly does.
Eigen::VectorXd positive_gains(const Eigen::Map<const Eigen::MatrixXd>& columns, const Eigen::VectorXd& wanted) {
  constexpr std::size_t most_columns = 12;
  Eigen::VectorXd scales = (columns.colwise().squaredNorm().array() + 1e-300).rsqrt();
  Eigen::VectorXd gains = Eigen::VectorXd::Zero(columns.cols());
  Eigen::VectorXd rest = wanted;
  std::vector<Index> taken;
  for (Index best = 0; taken.size() < most_columns;) {
    if (columns.transpose().lazyProduct(rest).cwiseProduct(scales).maxCoeff(&best) <= 0) break;
    scales[best] = 0;
    taken.push_back(best);
    const Eigen::MatrixXd some = columns(Eigen::indexing::all, taken);
    const Eigen::VectorXd found =
        solve_positive(some.transpose().lazyProduct(some), some.transpose().lazyProduct(wanted));
    const Eigen::VectorXd left = wanted - some.lazyProduct(found);
    if (!(left.squaredNorm() < 0.95 * rest.squaredNorm())) break;
    if (found.minCoeff() < 0) {
      taken.pop_back();
      continue;
    }
    gains(taken) = found;
    rest = left;
  }
  return gains;
}

/// Fits the gains for this `equaliser`, and then fits that anew.
MixFit fit_once(const Probes& probes, const std::vector<Target>& targets, const std::vector<int>& from,
                Eigen::VectorXcd& equaliser) {
  const Eigen::ArrayXXd table = Eigen::ArrayXXd::Zero(std::ssize(targets), probes.at(0).cols());
  MixFit fit{0, {}, Track(table.rows()), table, table, {}};
  const Index count = std::ssize(from);
  Eigen::ArrayXcd cross = Eigen::ArrayXcd::Zero(probes.bins());
  Eigen::ArrayXd power = Eigen::ArrayXd::Zero(probes.bins());
  for (Index row = 0; row < table.rows(); ++row) {
    const Target& target = targets[row];
    const Eigen::MatrixXcd wanted = target.spectrum.cwiseProduct(target.whitening);
    Eigen::MatrixXcd parts(probes.bins(), count + target.clipping.cols());
    parts << equaliser.asDiagonal() * probes.at(target.probe)(Eigen::indexing::all, from), target.clipping;
    parts = target.whitening.asDiagonal() * parts;
    const Eigen::VectorXd gains = positive_gains(as_real(parts), as_real(wanted));
    const Eigen::VectorXcd sum = parts.lazyProduct(gains);
    fit.probes.push_back(target.probe);
    fit.misfits[row] = (wanted - sum).squaredNorm() / wanted.squaredNorm();
    fit.gains(row, from) = gains.head(count).transpose();
    fit.powers(row, from) = parts.leftCols(count).colwise().squaredNorm() / wanted.squaredNorm();
    const double trust = 1 / (fit.misfits[row] + 0.02);
    cross += trust * wanted.array() * sum.array().conjugate();
    power += trust * sum.array().abs2();
  }
  equaliser.array() *= cross / (power + 1e-300);
  fit.shares = fit.gains.square() * fit.powers;
  return fit;
}

}  // namespace

std::optional<MixFit> fit_mix(Probes& probes, int channel, Index lag, const std::vector<int>& from) {
  constexpr double hopeless_misfit = 2.0 / 3;
  MixFit fit;
  Eigen::VectorXcd equaliser;
  std::vector<Target> targets;
  for (const Index step : {6, 1}) {
    targets.clear();
    for (Index probe = 0; probe < probes.count(); probe += step) {
      if (std::optional<Target> target = target_at(probes, probe, channel, lag)) targets.push_back(std::move(*target));
    }
    if (targets.empty()) return {};
    equaliser.setOnes(probes.bins());
    fit = fit_once(probes, targets, from, equaliser);
    if (quantile(fit.misfits, 0.5) > hopeless_misfit) return {};
  }
  if (targets.size() < 16) return {};
  for (int round = 0; round < 2; ++round) fit = fit_once(probes, targets, from, equaliser);
  fit.lag = lag;
  return fit;
}

}  // namespace unmix
