// Block Lanczos iteration with full reorthogonalisation: Golub and Van Loan, "Matrix Computations", chapter 10.
#include "projection/leading_eigenpairs.hpp"

#include "core/linear_algebra.hpp"
#include "core/numbers.hpp"
#include "projection/eigensolver.hpp"

namespace unmix {
namespace {

/// How many steps cost half as much as the direct method, in multiplications.
Index affordable_steps(Index size, Index length, Index block) {
  constexpr Index reading_cost = 20;
  const Index direct = size * length / 2 + 4 * size * size;
  return std::min(direct / (4 * length * (block + reading_cost)), size / (3 * block));
}

Table stacked(const Table& top, const Table& bottom) {
  Table both = Table::uninitialised(top.rows() + bottom.rows(), bottom.columns());
  as_matrix(both) << as_matrix(top), as_matrix(bottom);
  return both;
}

}  // namespace

void orthonormalise_from(Table& rows, Index first) {
  const Index count = rows.rows() - first;
  const TableView before = row_range(rows, 0, first);
  const TableView rest = row_range(rows, first, count);
  // The second round removes the rounding error of the first.
  for (int round = 0; round < 2 && count > 0; ++round) {
    const Table overlap = row_products({rest}, {before});
    as_matrix(rows).bottomRows(count) -= as_matrix(row_products({overlap}, {before.transposed()}));
    const Eigensolver solver(row_products({rest}, {rest}));
    Table half = solver.vectors(count);
    as_matrix(half).array().colwise() /= as_vector(solver.values()).array().sqrt().sqrt();
    const Table inverse_root = row_products({half.view().transposed()}, {half.view().transposed()});
    as_matrix(rows).bottomRows(count) = as_matrix(row_products({inverse_root}, {rest.transposed()}));
  }
}

std::optional<LeadingEigenpairs> leading_eigenpairs(const Centred& rows, Index count, Precision precision) {
  const double tolerance = precision == Precision::single ? 1e-5 : 1e-9;
  constexpr Index least_steps = 6;
  const Index size = rows.table.rows;
  const Index block = round_up(count + 2, 12);
  const Index steps = affordable_steps(size, rows.table.columns, block);
  if (steps < least_steps) return {};

  Random random(0);
  Table basis(0, size);
  Table images(0, size);  // Of the basis, under the matrix.
  Table residuals(block, size);
  for (Index step = 0; step < steps; ++step) {
    // The noise is the start, and later stands in for residuals that have vanished.
    for (auto residual : as_matrix(residuals).rowwise()) residual.stableNormalize();
    as_matrix(residuals) += 1e-7 * random_normal(block, size, random);
    basis = stacked(basis, residuals);
    orthonormalise_from(basis, step * block);
    const Table halfway = row_products(rows.transposed(), {row_range(basis, step * block, block)}, precision);
    images = stacked(images, Table(row_products(rows, {halfway.view().transposed()}, precision).view().transposed()));

    Table projected = row_products({basis}, {images});
    if (!std::isfinite(as_matrix(projected).trace())) return {};
    const Eigensolver solver(std::move(projected));
    const Table weights = solver.vectors(block);
    const Eigen::VectorXd values = as_vector(solver.values()).head(block);
    const Table vectors = row_products({weights}, {basis.view().transposed()});
    residuals = row_products({weights}, {images.view().transposed()});
    as_matrix(residuals) -= values.asDiagonal() * as_matrix(vectors);

    const double error = as_matrix(residuals).topRows(count).rowwise().norm().maxCoeff() / values[count - 1];
    if (error >= 0 && error < tolerance) {
      return LeadingEigenpairs{to_vector(values.head(count)), Table(row_range(vectors, 0, count))};
    }
    // Gives up early if the error is falling too slowly to arrive in time.
    const double due = std::pow(tolerance, 0.6 * static_cast<double>(step) / static_cast<double>(steps));
    if (step >= least_steps / 2 && !(error < due)) return {};
  }
  return {};
}

}  // namespace unmix
