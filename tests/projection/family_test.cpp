// tests/python compares these with scikit-learn. Here is what only C++ can reach.
#include <doctest/doctest.h>

#include "core/linear_algebra.hpp"
#include "projection/tables.hpp"
#include "unmix/error.hpp"
#include "unmix/feature_clusters.hpp"
#include "unmix/lda.hpp"
#include "unmix/nonlinear_pca.hpp"
#include "unmix/pca.hpp"

using namespace unmix;
using Eigen::MatrixXd;

TEST_CASE("PCA whitens and reconstructs, tall or wide") {
  Random random(1);
  for (const Index features : {6, 300}) {
    const Table data = to_table((random_normal(40, 4, random) * random_normal(4, features, random)).array() + 7);
    const Pca pca = principal_components(data, {.components = 4, .whiten = true});
    const Table scores = pca.transform(data);
    CHECK((as_matrix(scores) / std::sqrt(39)).isUnitary(1e-9));
    CHECK(as_matrix(pca.inverse_transform(scores)).isApprox(as_matrix(data), 1e-9));
    CHECK(as_vector(pca.mahalanobis(data)).isApprox(as_matrix(scores).rowwise().norm(), 1e-9));
  }
}

TEST_CASE(
    "PCA of single-precision data agrees with double precision, however weak, small or large its components are") {
  Random random(4);
  for (const Index features : {12, 400}) {
    const MatrixXd strong = random_normal(700, 3, random) * random_normal(3, features, random);
    const MatrixXd noise = random_normal(700, features, random);
    for (const auto& [scale, hiss] : {std::pair(1.0, 1.0), {1.0, 1e-4}, {1e-22, 1.0}, {1e22, 1.0}}) {
      INFO(features, " features, scale ", scale, ", hiss ", hiss);
      const Eigen::MatrixXf data = (scale * ((strong + hiss * noise).array() + 30)).cast<float>();
      const TableView singles{data.data(), data.rows(), data.cols(), 1, data.rows()};
      const Pca found = principal_components(singles, {.components = 3});
      const Pca exact = principal_components(Table(singles), {.components = 3});
      CHECK(as_vector(found.variances).isApprox(as_vector(exact.variances), 1e-5));
      CHECK(found.noise_variance / exact.noise_variance == doctest::Approx(1).epsilon(1e-4));
      CHECK(as_matrix(found.transform(singles)).isApprox(as_matrix(exact.transform(Table(singles))), 1e-4));
    }
  }
}

TEST_CASE("LDA parts classes along a direction that PCA would drop, although a feature is repeated") {
  Random random(2);
  Table data(200, 3);
  std::vector<int> labels(200);
  for (int row = 0; row < 200; ++row) {
    labels[row] = row % 2;
    data(row, 0) = data(row, 2) = 50 * random.normal();
    data(row, 1) = labels[row] + 0.1 * random.normal();
  }
  CHECK(linear_discriminant(data, labels).predict(data) == labels);
  labels[0] = 3;
  CHECK_THROWS_WITH_AS(linear_discriminant(data, labels), doctest::Contains("none skipped"), Error);
  CHECK_THROWS_WITH_AS(linear_discriminant(data, std::vector{0, 1}), doctest::Contains("2 labels"), Error);
}

TEST_CASE("an autoencoder reports the error that it makes, which is less than PCA's") {
  Random random(3);
  Table data(300, 2);
  for (auto row : as_matrix(data).rowwise()) {
    const double x = random.uniform(-1, 1);
    row << 100 * x + 1000, 100 * x * x;
  }
  const NonlinearPca found = nonlinear_pca(data, {.iterations = 100});
  const double error =
      (as_matrix(found.inverse_transform(found.transform(data))) - as_matrix(data)).squaredNorm() / 300;
  CHECK(found.error == doctest::Approx(error));
  CHECK(error < principal_components(data, {.components = 1}).noise_variance / 10);
}

TEST_CASE("impossible requests are errors") {
  Table data(5, 3);
  CHECK_THROWS_AS(principal_components(data, {.components = 4}), Error);
  CHECK_THROWS_AS(principal_components(Table()), Error);
  CHECK_THROWS_AS(principal_components(data).transform(Table(5, 2)), Error);
  CHECK_THROWS_AS(cluster_features(data, {.clusters = 4}), Error);
  CHECK_THROWS_AS(nonlinear_pca(data, {.components = 4}), Error);
  data(1, 1) = 1e200;
  CHECK_THROWS_WITH_AS(principal_components(data), doctest::Contains("too large"), Error);
}
