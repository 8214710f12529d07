// The dense kernels, mostly through the two functions that are made of them.
#include "core/linear_algebra.hpp"
#include "core/parallel.hpp"
#include "projection/eigensolver.hpp"
#include "projection/tables.hpp"
#include "support/targets.hpp"

using namespace unmix;
using Eigen::MatrixXd;
using Eigen::VectorXd;

TEST_CASE("products match Eigen's for any shape, type, memory order and offsets") {
  test::on_every_target([] {
    Random random(1);
    for (int trial = 0; trial < 12; ++trial) {
      const Index inner = trial == 0 ? 2500 : random.below(300);
      const MatrixXd left = random_normal(1 + random.below(trial % 2 == 0 ? 20 : 250), inner, random);
      const Eigen::MatrixXf right = random_normal(inner, 1 + random.below(250), random).cast<float>();
      const VectorXd by_column = random_normal(inner, 1, random);
      const VectorXd by_row = random_normal(right.cols(), 1, random);
      const Centred doubles{view_of(left), by_column.data()};
      const Centred singles{{right.data(), right.cols(), inner}, nullptr, by_row.data()};
      const MatrixXd a = left.rowwise() - by_column.transpose();
      const MatrixXd b = right.cast<double>().rowwise() - by_row.transpose();

      const Table product = row_products(doubles, singles);
      CHECK(as_matrix(product).isApprox(a * b));
      CHECK(as_matrix(row_products(doubles, doubles)).isApprox(a * MatrixXd(a.transpose())));
      CHECK(as_matrix(row_products(singles, doubles)).isApprox(as_matrix(product).transpose()));
      CHECK(
          as_matrix(row_products(singles, doubles, Precision::single)).isApprox(as_matrix(product).transpose(), 1e-6));
      CHECK(as_matrix(row_products(doubles, doubles, Precision::single)).isApprox(a * MatrixXd(a.transpose()), 1e-6));
      with_threads(1, [&] { CHECK(as_matrix(row_products(doubles, singles)) == as_matrix(product)); });
    }
  });
}

TEST_CASE("tanh is exact to the last digits, also far from zero") {
  test::on_every_target([] {
    VectorXd values = VectorXd::LinSpaced(1003, -10, 10).array().cube();
    const VectorXd expected = values.unaryExpr([](double value) { return std::tanh(value); });
    kernels::tanh_in_place(values.data(), values.size());
    CHECK((values - expected).cwiseAbs().maxCoeff() < 1e-15);
  });
}

TEST_CASE("the eigensolver agrees with Eigen's, also for repeated and zero eigenvalues") {
  test::on_every_target([] {
    Random random(2);
    for (int trial = 0; trial < 40; ++trial) {
      const Index size = 1 + random.below(50);
      const MatrixXd factor = random_normal(size, random.below(70), random);
      const MatrixXd identity = MatrixXd::Identity(size, size);
      const MatrixXd matrix =
          std::pow(10, random.uniform(-100, 100)) * (factor * MatrixXd(factor.transpose()) + trial % 2 * identity);
      const Eigensolver solver(to_table(matrix));
      const MatrixXd vectors = as_matrix(solver.vectors(size)).transpose();
      CHECK(as_vector(solver.values()).isApprox(symmetric_eigen(matrix).values));
      CHECK((matrix * vectors).isApprox(vectors * as_vector(solver.values()).asDiagonal()));
      CHECK(vectors.isUnitary());
    }
  });
}
