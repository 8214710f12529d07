#include "projection/principal_axes.hpp"

#include <algorithm>

#include "core/linear_algebra.hpp"
#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

/// Squaring the data leaves an axis of this relative power only half of its digits.
constexpr double weak_power = 1e-8;
/// An axis of this relative power is rounding error.
constexpr double null_power = 1e-20;

Eigensolver solve_row_products(const Centred& rows, Precision precision = Precision::full) {
  Table products = row_products(rows, rows, precision);
  if (!std::isfinite(as_matrix(products).trace())) {
    if (precision == Precision::full) throw Error("the data holds numbers too large to square");
    as_matrix(products).setZero();  // Which resolves nothing.
  }
  return Eigensolver(std::move(products));
}

double sum_of_squares(const Centred& data) {
  constexpr Index rows = 16;
  Eigen::VectorXd sums(ceil_div(data.table.rows, rows));
  parallel_ranges(data.table.rows, rows, [&](Index first, Index end) {
    Table part(row_range(data.table, first, end - first));
    if (data.column_offset != nullptr)
      as_matrix(part).rowwise() -= Eigen::RowVectorXd::Map(data.column_offset, part.columns());
    sums[first / rows] = as_matrix(part).squaredNorm();
  });
  return sums.sum();
}

Index count_above_share(const std::vector<double>& powers, double share) {
  return std::ranges::count_if(powers, [&](double power) { return power > share * powers[0]; });
}

}  // namespace

PrincipalAxes::PrincipalAxes(const Centred& data, Index most, Precision precision)
    : wide_(data.table.rows < data.table.columns), short_rows_(wide_ ? data : data.transposed()) {
  if (most > 0) leading_ = leading_eigenpairs(short_rows_, most, precision);
  if (leading_) {
    const Index size = short_rows_.table.rows;
    powers_ = leading_->values;
    powers_.resize(size,
                   std::max(sum_of_squares(data) - as_vector(powers_).sum(), 0.0) / static_cast<double>(size - most));
  } else {
    solver_ = solve_row_products(short_rows_, precision);
    powers_ = to_vector(as_vector(solver_->values()).cwiseMax(0));
  }
}

bool PrincipalAxes::resolves_in_single(Index count) const {
  constexpr double least_share = 1e-4;   // It leaves a power four digits or more.
  constexpr double least_power = 1e-20;  // Well clear of underflow.
  const double weakest = as_vector(powers_).tail(std::max<Index>(1, std::ssize(powers_) - count)).mean();
  return weakest > std::max(least_share * powers_[0], least_power);
}

Table PrincipalAxes::short_side_vectors(Index count) {
  if (!solver_) return Table(row_range(leading_->vectors, 0, count));
  const Index strong = count_above_share(powers_, weak_power);
  if (count <= strong) return solver_->vectors(count);
  // With the strong axes taken out of the data, the weak ones have all the digits to themselves.
  const Index size = std::ssize(powers_);
  Table vectors = solver_->vectors(size);
  const TableView weak = row_range(vectors, strong, size - strong);
  const Table remainder = row_products({weak}, short_rows_.transposed());
  const Eigensolver again = solve_row_products({remainder});
  const Table turn = again.vectors(weak.rows);
  as_matrix(vectors).bottomRows(weak.rows) = as_matrix(row_products({turn}, {weak.transposed()}));
  std::ranges::transform(again.values(), powers_.begin() + strong, [](double power) { return std::max(power, 0.0); });
  return count == size ? std::move(vectors) : Table(row_range(vectors, 0, count));
}

Table PrincipalAxes::axes(Index count) {
  Table axes = short_side_vectors(count);
  if (wide_) {
    // v = X'u / s. Where s is nothing, any direction that is orthogonal to the others will do.
    const Index real = std::min(count, count_above_share(powers_, null_power));
    as_matrix(axes).topRows(real).array().colwise() /= as_vector(powers_).head(real).array().sqrt();
    axes = row_products({axes}, short_rows_.transposed());
    Random random(0);
    const double spread = std::sqrt(3 / static_cast<double>(axes.columns()));
    std::generate(axes.data() + real * axes.columns(), axes.data() + count * axes.columns(),
                  [&] { return random.uniform(-spread, spread); });
    orthonormalise_from(axes, std::min(count, count_above_share(powers_, weak_power)));
  }
  make_largest_positive(axes);
  return axes;
}

void make_largest_positive(Table& rows) {
  parallel_ranges(rows.rows(), 64, [&](Index first, Index end) {
    for (auto row : as_matrix(rows).middleRows(first, end - first).rowwise()) {
      if (row.maxCoeff() < -row.minCoeff()) row = -row;
    }
  });
}

}  // namespace unmix
