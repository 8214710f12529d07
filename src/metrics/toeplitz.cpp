// The generalised Schur algorithm (T. Kailath and A. H. Sayed, SIAM Review 37, 1995) yields G's Cholesky factor a block
// column at a time from generators with G - Z G Z' = U U' - V V', where Z shifts down by a block. It is as accurate as
// Cholesky's own, which Levinson's is not, in quadratic time and linear memory.

#include "metrics/toeplitz.hpp"

#include <cmath>
#include <optional>

#include "core/numbers.hpp"
#include "kernels/scoring.hpp"

namespace unmix {
namespace {

/// Divides the columns by the Cholesky factor of their top block, which leaves that factor on top.
bool normalise(Eigen::MatrixXd& u) {
  for (Index column = 0; column < u.cols(); ++column) {
    for (Index before = 0; before < column; ++before) u.col(column) -= u(column, before) * u.col(before);
    if (!(u(column, column) > 0)) return false;
    u.col(column) /= std::sqrt(u(column, column));
  }
  return true;
}

/// Fails if rounding has left G short of positive definite.
std::optional<Eigen::VectorXd> substitute(Eigen::MatrixXd u, Eigen::MatrixXd targets) {
  if (!normalise(u)) return {};
  const Index width = u.cols();
  Eigen::MatrixXd v = u;
  Eigen::VectorXd energies = Eigen::VectorXd::Zero(targets.cols());
  // U is shifted by standing still while `row` advances through V and the targets.
  for (Index row = 0; row < u.rows(); ++row) {
    const Index column = row % width;
    const Index length = u.rows() - row;
    double* factor = &u(column, column);
    for (Index other = 0; other < width && row >= width; ++other) {
      const double reflection = v(row, other) / *factor;
      if (!(std::abs(reflection) < 1)) return {};
      kernels::rotate_hyperbolic(reflection, length, factor, &v(row, other));
    }
    for (Index target = 0; target < targets.cols(); ++target) {
      const double coordinate = targets(row, target) / *factor;
      energies[target] += square(coordinate);
      kernels::subtract_scaled(coordinate, length, factor, &targets(row, target));
    }
  }
  return energies;
}

}  // namespace

Eigen::VectorXd projected_energies(const Eigen::MatrixXd& first_blocks, const Eigen::MatrixXd& targets) {
  // Signals that repeat each other, or that leave a band empty, make G singular. Load it as little as will do.
  for (double load = 1e-15;; load *= 10) {
    Eigen::MatrixXd loaded = first_blocks;
    loaded.diagonal().array() += load;
    if (const auto energies = substitute(std::move(loaded), targets)) return *energies;
  }
}

}  // namespace unmix
