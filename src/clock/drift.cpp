#include "clock/drift.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/linear_algebra.hpp"
#include "core/numbers.hpp"
#include "core/statistics.hpp"

namespace unmix {
namespace {

using Groups = std::map<int, std::vector<std::size_t>>;

/// The knot before a time, and how far it is to the next.
std::pair<Index, double> locate(const DriftCurve& curve, double time) {
  const Index knot = std::clamp<Index>(static_cast<Index>(time / curve.spacing), 0, std::ssize(curve.knots) - 2);
  return {knot, time / curve.spacing - static_cast<double>(knot)};
}

/// Iteratively reweighted least squares, with each voice's constant eliminated by taking out its mean.
class Fit {
 public:
  explicit Fit(LagMeasurements& measurements) : measurements_(measurements), weights_(measurements.list.size(), 1) {
    for (std::size_t i = 0; i < measurements.list.size(); ++i) groups_[measurements.list[i].voice].push_back(i);
  }

  Index degrees_of_freedom() const { return std::ssize(measurements_.list) - std::ssize(groups_); }
  double scatter() const { return scatter_; }

  DriftCurve curve(double seconds, Index pieces) {
    DriftCurve curve{seconds / static_cast<double>(pieces), std::vector<double>(pieces + 1)};
    std::ranges::fill(weights_, 1);
    scatter_ = 1e-6;
    for (int round = 0; round < 4; ++round) {
      solve(curve);
      reweigh(curve);
    }
    return curve;
  }

  /// Sets the constants to suit `curve`, and the scatter and the weights by what is left.
  void reweigh(const DriftCurve& curve) {
    std::vector<double> errors(weights_.size());
    for (const auto& [voice, members] : groups_) {
      double sum = 0;
      double weight = 0;
      for (const std::size_t i : members) {
        errors[i] = measurements_.list[i].lag - curve.at(measurements_.list[i].time);
        sum += weights_[i] * errors[i];
        weight += weights_[i];
      }
      measurements_.voices[voice].constant = sum / weight;
      for (const std::size_t i : members) errors[i] = std::abs(errors[i] - sum / weight);
    }
    if (errors.empty()) return;
    scatter_ = std::max(1.5 * median(errors), 1e-7);
    for (std::size_t i = 0; i < errors.size(); ++i) weights_[i] = 1 / (1 + square(errors[i] / (3 * scatter_)));
  }

  /// The time over which a voice typically shows the drift.
  double leverage_seconds() const {
    double sum = 0;
    for (const auto& [voice, members] : groups_) {
      const double span = measurements_.list[members.back()].time - measurements_.list[members.front()].time;
      sum += static_cast<double>(members.size()) * span;
    }
    return sum / static_cast<double>(weights_.size());
  }

 private:
  void solve(DriftCurve& curve) const {
    const Index knots = std::ssize(curve.knots);
    Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(knots, knots);
    Eigen::MatrixXd right = Eigen::MatrixXd::Zero(knots, 1);
    for (const auto& [voice, members] : groups_) {
      std::map<Index, double> shares;
      double weight = 0;
      double sum = 0;
      for (const std::size_t i : members) {
        const double lag = measurements_.list[i].lag - measurements_.list[members.front()].lag;
        const auto [knot, way] = locate(curve, measurements_.list[i].time);
        const std::initializer_list<std::pair<Index, double>> basis{{knot, 1 - way}, {knot + 1, way}};
        for (const auto& [row, share] : basis) {
          for (const auto& [column, other] : basis) normal(row, column) += weights_[i] * share * other;
          right(row) += weights_[i] * share * lag;
          shares[row] += weights_[i] * share;
        }
        weight += weights_[i];
        sum += weights_[i] * lag;
      }
      for (const auto& [row, share] : shares) {
        for (const auto& [column, other] : shares) normal(row, column) -= share * other / weight;
        right(row) -= share * sum / weight;
      }
    }
    // The rate is expected to change by about 0.3 ppm in half a minute.
    const double stiffness = square(scatter_ / (0.3e-6 * curve.spacing)) * 30 / curve.spacing;
    for (Index knot = 0; knot + 2 < knots; ++knot) {
      for (Index row = 0; row < 3; ++row) {
        for (Index column = 0; column < 3; ++column) {
          normal(knot + row, knot + column) += stiffness * (row == 1 ? -2 : 1) * (column == 1 ? -2 : 1);
        }
      }
    }
    normal(0, 0) += 1;  // The constants take up any offset.
    const Eigen::MatrixXd solution = solve_positive(normal, right);
    std::copy_n(solution.data(), knots, curve.knots.begin());
  }

  LagMeasurements& measurements_;
  Groups groups_;
  std::vector<double> weights_;
  double scatter_ = 0;
};

/// A clock drifts during a turn too, while people mostly shift between their turns.
bool is_belied(const LagMeasurements& measurements, double drift) {
  std::vector<double> slopes;
  for (std::size_t i = 1; i < measurements.list.size(); ++i) {
    const LagMeasurement& before = measurements.list[i - 1];
    const LagMeasurement& after = measurements.list[i];
    if (before.voice == after.voice) slopes.push_back((after.lag - before.lag) / (after.time - before.time));
  }
  if (slopes.size() < 8) return false;
  const double usual = median(slopes);
  for (double& slope : slopes) slope = std::abs(slope - usual);
  const double error = 2 * median(slopes) / std::sqrt(slopes.size());
  return std::abs(usual - drift) > std::max(std::abs(drift) / 2, 3 * error);
}

}  // namespace

double DriftCurve::at(double time) const {
  const auto [knot, way] = locate(*this, time);
  return knots[knot] + way * (knots[knot + 1] - knots[knot]);
}

DriftCurve fit_drift(LagMeasurements& measurements, double seconds) {
  Fit fit(measurements);
  if (fit.degrees_of_freedom() >= 2) {
    const double steady = fit.curve(seconds, 1).total() / seconds;
    const double drift = std::abs(steady);
    const bool stands_out = drift * seconds > 15e-6 && drift * fit.leverage_seconds() > 8 * fit.scatter() &&
                            !is_belied(measurements, steady);
    DriftCurve curve = fit.curve(seconds, std::clamp<Index>(std::lround(seconds / 30), 1, 480));
    const auto [lowest, highest] = std::ranges::minmax(curve.knots);
    constexpr double beyond_any_head = 1.5e-3;
    if (drift < widest_drift && (stands_out || highest - lowest > beyond_any_head)) return curve;
  }
  DriftCurve none{seconds};
  fit.reweigh(none);
  return none;
}

}  // namespace unmix
