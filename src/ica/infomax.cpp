// The likelihood of Bell and Sejnowski (1995), extended by Lee, Girolami and Sejnowski (1999), with the optimiser of
// Ablin, Cardoso and Gramfort, "Faster ICA by preconditioning with Hessian approximations" (2018).
#include "core/linear_algebra.hpp"
#include "core/quasi_newton.hpp"
#include "ica/search.hpp"

namespace unmix {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// -log p(y) = `gaussian` y^2 / 2 + sign log cosh y, with a sign for each source: + if peaky, - if flat.
struct Densities {
  double gaussian;
  VectorXd signs;
};

/// The rows W, and what one pass over the data says about y = W z.
class Point {
 public:
  Point(const WhiteData& data, MatrixXd start)
      : rows(std::move(start)),
        means_(data.measure(rows, kernels::Nonlinearity::tanh, true)),
        tanh_products_(means_.correlation * rows.transpose()),
        covariance_(rows * rows.transpose()) {}

  /// The negative log likelihood of a sample.
  double cost(const Densities& densities) const {
    return densities.gaussian * covariance_.trace() / 2 + densities.signs.dot(means_.logcosh) -
           log_abs_determinant(rows);
  }

  /// With respect to E in W <- (I + E) W: E[psi(y) y'] - I, where psi = -p' / p.
  MatrixXd gradient(const Densities& densities) const {
    return densities.gaussian * covariance_ + densities.signs.asDiagonal() * tanh_products_ -
           MatrixXd::Identity(rows.rows(), rows.rows());
  }

  /// Positive for a peaky output, negative for a flat one, and 0 for a Gaussian.
  VectorXd peakiness() const { return means_.slope.cwiseProduct(covariance_.diagonal()) - tanh_products_.diagonal(); }

  /// Were the outputs independent, the Hessian would couple E_ij only with E_ji, by [h_ij 1; 1 h_ji] with
  /// h_ij = E[psi'(y_i)] E[y_j^2]. Solves those pairs.
  VectorXd precondition(const VectorXd& flat, const Densities& densities) const {
    constexpr double least_curvature = 0.01;
    // E[y^2 sech^2 y] is near this for most sources. The optimiser learns the rest.
    constexpr double scale_curvature = 0.2;
    const Index size = rows.rows();
    const VectorXd slope = densities.gaussian + densities.signs.cwiseProduct(means_.slope).array();
    const auto given = flat.reshaped(size, size);
    MatrixXd solved(size, size);
    for (Index i = 0; i < size; ++i) {
      solved(i, i) = given(i, i) / (1 + densities.gaussian * covariance_(i, i) + densities.signs[i] * scale_curvature);
      for (Index j = 0; j < i; ++j) {
        double h_ij = slope[i] * covariance_(j, j);
        double h_ji = slope[j] * covariance_(i, i);
        const double lift = std::max(0.0, least_curvature - (h_ij + h_ji - std::hypot(h_ij - h_ji, 2)) / 2);
        h_ij += lift;
        h_ji += lift;
        solved(i, j) = (h_ji * given(i, j) - given(j, i)) / (h_ij * h_ji - 1);
        solved(j, i) = (h_ij * given(j, i) - given(i, j)) / (h_ij * h_ji - 1);
      }
    }
    return solved.reshaped();
  }

  MatrixXd rows;

 private:
  ContrastMeans means_;
  MatrixXd tanh_products_;
  MatrixXd covariance_;
};

/// Takes a quasi-Newton step, halved until the cost falls. If it never does, starts learning the curvature afresh.
void descend(const WhiteData& data, const Densities& densities, QuasiNewton<double>& optimiser, Point& point) {
  const Index size = point.rows.rows();
  const double rounding = 1e-6 * static_cast<double>(size);  // Each source's part of the cost is a sum of floats.
  const VectorXd gradient = point.gradient(densities).reshaped();
  VectorXd step = optimiser.direction(gradient, [&](VectorXd& flat) { flat = point.precondition(flat, densities); });
  step /= std::max(1.0, step.cwiseAbs().maxCoeff());
  for (int halving = 0; halving < 10; ++halving, step /= 2) {
    Point next(data, point.rows + MatrixXd(step.reshaped(size, size)) * point.rows);
    if (next.cost(densities) < point.cost(densities) + rounding) {
      optimiser.remember(step, next.gradient(densities).reshaped() - gradient);
      point = std::move(next);
      return;
    }
  }
  optimiser.forget();
}

}  // namespace

Found Search::infomax() {
  // From a random start, a wrong guess at which sources are flat can become a local optimum. FastICA needs no guess.
  const Update update = [](const WhiteData& data, const MatrixXd& rows) {
    return fixed_point_update(data.measure(rows, kernels::Nonlinearity::tanh), rows);
  };
  Found found{.rows = orthonormal_rows({levels_.data(), 1}, start_, update, kernels::Nonlinearity::tanh, 1e-4).rows};
  Densities densities{options_.extended ? 1.0 : 0.0, VectorXd::Ones(start_.rows())};
  QuasiNewton<double> optimiser;
  for (const WhiteData& data : levels_) {
    const double tolerance = std::max(tolerance_or(1e-5), &data == &levels_.back() ? 0 : 1e-4);
    Point point(data, found.rows);
    for (const int last = last_iteration(data, found.iterations);; ++found.iterations) {
      const VectorXd peakiness = point.peakiness();
      VectorXd counts = VectorXd::Ones(data.size());
      for (Index k = 0; k < data.size(); ++k) {
        if (found.iterations >= patience && looks_gaussian(peakiness[k], kernels::Nonlinearity::tanh, data.frames())) {
          counts[k] = 0;
        } else if (options_.extended && peakiness[k] * densities.signs[k] < 0) {
          densities.signs[k] *= -1;
          optimiser.forget();
        }
      }
      // No rotation between two Gaussian outputs is better than another.
      const MatrixXd matters = counts.replicate(1, data.size()).cwiseMax(counts.transpose().replicate(data.size(), 1));
      const double largest = point.gradient(densities).cwiseProduct(matters).cwiseAbs().maxCoeff();
      found.steps.resize(found.iterations + 1);
      found.steps.back() = largest;
      found.converged = largest < tolerance;
      if (found.converged || found.iterations >= last) break;
      descend(data, densities, optimiser, point);
      report(0);
    }
    found.rows = point.rows;
  }
  return found;
}

}  // namespace unmix
