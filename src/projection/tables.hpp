#pragma once

#include <Eigen/Core>
#include <vector>

#include "kernels/dense.hpp"
#include "unmix/table.hpp"

namespace unmix {

using kernels::Precision;
using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline Eigen::Map<RowMatrix> as_matrix(Table& table) { return {table.data(), table.rows(), table.columns()}; }
inline Eigen::Map<const RowMatrix> as_matrix(const Table& table) {
  return {table.data(), table.rows(), table.columns()};
}
inline Eigen::Map<const Eigen::VectorXd> as_vector(std::span<const double> values) {
  return {values.data(), std::ssize(values)};
}
inline TableView view_of(const Eigen::MatrixXd& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), 1, matrix.rows()};
}
inline Table to_table(const Eigen::MatrixXd& matrix) { return Table(view_of(matrix)); }
inline std::vector<double> to_vector(const Eigen::VectorXd& values) { return {values.begin(), values.end()}; }

/// `count` rows, from `first` on.
TableView row_range(TableView table, Index first, Index count);

/// A table less offsets, which are subtracted only as it is read.
struct Centred {
  TableView table;
  const double* column_offset = nullptr;  ///< Null means zeros.
  const double* row_offset = nullptr;

  Centred transposed() const { return {table.transposed(), row_offset, column_offset}; }
};

/// left * right': the dot product of each row of `left` with each of `right`. The same bytes at any thread count.
/// It is quickest with the larger table on the left.
Table row_products(const Centred& left, const Centred& right, Precision precision = Precision::full);

/// That of the table's own numbers.
inline Precision precision_of(TableView table) {
  return std::holds_alternative<const float*>(table.data) ? Precision::single : Precision::full;
}

/// The public `affine`, in a chosen precision.
Table affine(TableView data, std::span<const double> before, TableView matrix, std::span<const double> after,
             Precision precision);

/// Throws `Error` unless the data has a feature, `least_samples` samples, and only finite numbers.
std::vector<double> checked_means(TableView data, Index least_samples = 2);

}  // namespace unmix
