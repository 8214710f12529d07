#include <doctest/doctest.h>

#include "kernels/bin_matrices.hpp"
#include "kernels/demixing.hpp"
#include "kernels/low_rank.hpp"
#include "kernels/prediction.hpp"
#include "kernels/sparsity.hpp"
#include "kernels/wiener.hpp"
#include "spectral/bin_algebra.hpp"
#include "support/grids.hpp"
#include "support/targets.hpp"

using namespace unmix;
using Eigen::MatrixXcd;
using Eigen::MatrixXd;
using test::at_bin;
using test::random_grid;

namespace {

bool near(const MatrixXcd& found, const MatrixXcd& expected, double tolerance = 1e-5) {
  return (found - expected).norm() <= tolerance * expected.norm();
}

MatrixXcd times(const MatrixXcd& a, const MatrixXcd& b) { return a.lazyProduct(b); }

void on_every_target_and_size(const std::function<void(int size, Random& random)>& check) {
  test::on_every_target([&] {
    Random random(1);
    for (const int size : {1, 2, 3, 4, 7}) {
      CAPTURE(size);
      check(size, random);
    }
  });
}

}  // namespace

TEST_CASE("products, inverses and eigenvectors in each bin agree with double precision") {
  on_every_target_and_size([](int size, Random& random) {
    constexpr Index bins = 19;
    const auto square = random_grid<BinMatrices>(size, bins, size, random);
    const auto wide = random_grid<Spectra>(size, bins, 37, random);
    const BinMatrices multiplied = product(square, wide);
    const RealGrid power = output_power(square, wide);
    RealGrid twice = power;
    kernels::add_output_power(square.tile(1), wide.tile(1), twice.tile(1));
    CHECK(near(at_bin(twice, 17), 2 * at_bin(power, 17)));
    const BinMatrices hermitian = covariance(wide, wide);
    const BinEigenpairs pairs = hermitian_eigen(hermitian);
    BinMatrices left = square;
    BinMatrices solved = wide;
    const double mean_log = solve_in_place(left, solved);
    double expected_log = 0;
    for (Index bin = 0; bin < bins; ++bin) {
      const MatrixXcd a = at_bin(square, bin);
      const MatrixXcd x = at_bin(wide, bin);
      CHECK(near(at_bin(multiplied, bin), times(a, x)));
      CHECK(near(at_bin(power, bin), times(a, x).cwiseAbs2()));
      CHECK(near(at_bin(hermitian, bin), times(x, x.adjoint()) / 37));
      CHECK(near(times(a, at_bin(solved, bin)), x, 1e-4));
      expected_log += std::log(std::norm(test::determinant(a))) / bins;
      const MatrixXcd vectors = at_bin(pairs.vectors, bin);
      const Eigen::VectorXd values = at_bin(pairs.values, bin);
      CHECK(near(times(vectors, vectors.adjoint()), MatrixXcd::Identity(size, size)));
      CHECK(near(times(vectors.adjoint(), values.asDiagonal() * vectors), at_bin(hermitian, bin)));
      CHECK(std::is_sorted(values.begin(), values.end(), std::greater()));
    }
    CHECK(mean_log == doctest::Approx(expected_log).epsilon(1e-4));
  });
}

TEST_CASE("weighted covariances are the weighted sums, and projection solves their equations") {
  on_every_target_and_size([](int size, Random& random) {
    const auto spectra = random_grid<Spectra>(size, tile_bins, 150, random);
    const auto weights = random_grid<RealGrid>(size, tile_bins, 150, random);
    auto demixing = random_grid<BinMatrices>(size, tile_bins, size, random);
    BinMatrices covariances(size * size, tile_bins, size);
    BinMatrices scratch(size + 1, tile_bins, Index{2} * size);
    kernels::weighted_covariances(spectra.tile(0), weights.tile(0), covariances.tile(0));
    const BinMatrices before = demixing;
    kernels::project_iteratively(covariances.tile(0), demixing.tile(0), scratch.tile(0));
    for (Index bin = 0; bin < tile_bins; ++bin) {
      const MatrixXcd x = at_bin(spectra, bin);
      MatrixXcd w = at_bin(before, bin);
      for (Index k = 0; k < size; ++k) {
        const MatrixXcd expected = times(x * at_bin(weights, bin).row(k).asDiagonal(), x.adjoint()) / 150;
        CHECK(near(at_bin(covariances, bin).middleRows(k * size, size), expected));
        w.row(k) = at_bin(demixing, bin).row(k);
        CHECK(near(times(times(w, expected), w.row(k).adjoint()), MatrixXcd::Identity(size, size).col(k), 1e-3));
      }
    }
  });
}

TEST_CASE("the kernels of echo prediction agree with double precision") {
  on_every_target_and_size([](int size, Random& random) {
    constexpr Index past = 3;  // A delay of 2, and two taps.
    constexpr Index frames = 21;
    const auto spectra = random_grid<Spectra>(size, tile_bins, past + frames, random);
    const auto filters = random_grid<BinMatrices>(size, tile_bins, Index{2} * size, random);
    const MatrixXcd x = at_bin(spectra, 9);
    const MatrixXcd g = at_bin(filters, 9);
    RealGrid power(1, tile_bins, frames);
    kernels::prediction_error(filters.tile(0), {spectra.at(0, 0, past), size, frames, spectra.row_stride()}, 2,
                              power.at(0, 0));
    const MatrixXcd error = x.rightCols(frames) - times(g.leftCols(size), x.middleCols(1, frames)) -
                            times(g.rightCols(size), x.leftCols(frames));
    CHECK(near(at_bin(power, 9), error.cwiseAbs2().colwise().sum()));

    BinMatrices stack(size + 1, tile_bins, size, 0);
    std::vector<kernels::WeightedSum> sums(size);
    for (int k = 0; k < size; ++k) sums[k] = {power.at(0, 0, k), stack.at(size, 0, k)};
    kernels::add_weighted_correlations(spectra.at(0, 0, 1), spectra.at(0, 0), 2, 12, sums);
    const MatrixXcd products = x.block(0, 3, 1, 10).cwiseProduct(x.block(0, 2, 1, 10).conjugate());
    MatrixXcd right(1, size);
    for (int k = 0; k < size; ++k) right(k) = products.cwiseProduct(at_bin(power, 9).middleCols(2 + k, 10)).sum();
    CHECK(near(at_bin(stack, 9).row(size), right));

    const BinMatrices positive = covariance(spectra, spectra);
    std::ranges::copy(positive.values(), stack.at(0, 0));
    kernels::divide_by_positive(stack.tile(0));
    CHECK(near(times(at_bin(stack, 9).row(size), at_bin(positive, 9)), right, 1e-4));
  });
}

TEST_CASE("the Wiener kernel solves the sum of the sources' covariances") {
  on_every_target_and_size([](int size, Random& random) {
    constexpr int sources = 3;
    BinMatrices covariances(sources * size, tile_bins, size);
    for (int n = 0; n < sources; ++n) {
      const auto frames = random_grid<Spectra>(size, tile_bins, 12, random);
      std::ranges::copy(covariance(frames, frames).values(), covariances.at(n * size, 0));
    }
    const auto variances = random_grid<RealGrid>(sources, tile_bins, 2, random);
    const auto spectra = random_grid<Spectra>(size, tile_bins, 2, random);
    BinMatrices scratch(size, tile_bins, Index{2} * size);
    Spectra solved(size, tile_bins, 2);
    RealGrid traces(sources, tile_bins, 2);
    kernels::solve_mixture(covariances.tile(0), variances.tile(0), spectra.tile(0), scratch.tile(0), solved.tile(0),
                           traces.tile(0));
    for (Index bin = 0; bin < tile_bins; ++bin) {
      const auto part = [&](Index n) -> MatrixXcd { return at_bin(covariances, bin).middleRows(n * size, size); };
      MatrixXcd sum = MatrixXcd::Zero(size, size);
      for (int n = 0; n < sources; ++n) sum += double{variances.get(n, bin, 1)} * part(n);
      CHECK(near(times(sum, at_bin(solved, bin).col(1)), at_bin(spectra, bin).col(1)));
      // trace(S^-1 R) is the slope of log det S along R.
      const double slope = std::log(std::abs(test::determinant(sum + 1e-6 * part(2)) / test::determinant(sum))) / 1e-6;
      CHECK(traces.get(2, bin, 1) == doctest::Approx(slope).epsilon(1e-4));
    }
  });
}

TEST_CASE("the low-rank products agree with double precision") {
  on_every_target_and_size([](int size, Random& random) {
    const Index rank = size * 3 - 1;
    constexpr Index frames = 11;
    auto bases = random_grid<RealGrid>(1, tile_bins, rank, random);
    auto values = random_grid<RealGrid>(size, tile_bins, frames, random);
    auto activations = random_grid<RealGrid>(1, tile_bins, frames * kernels::padded_rank(rank) / tile_bins, random);
    const auto activation_matrix = [&]() -> MatrixXd {
      return Eigen::MatrixXf::Map(activations.at(0, 0), kernels::padded_rank(rank), frames)
          .topRows(rank)
          .cast<double>();
    };
    const auto row = [](const RealGrid& field, int index = 0) -> MatrixXd {
      return tile_of(field, index, 0).cast<double>();
    };
    const MatrixXd h = activation_matrix();
    RealGrid out(size, tile_bins, frames);
    RealGrid sums(1, tile_bins, rank);

    kernels::expand(bases.at(0, 0), activations.at(0, 0), rank, frames, 0.5F, out.at(0, 0));
    CHECK(near(row(out), (times(row(bases), h).array() + 0.5).matrix()));
    kernels::sum_over_frames(values.at(0, 0), activations.at(0, 0), rank, frames, sums.at(0, 0));
    CHECK(near(row(sums), times(row(values), h.transpose())));
    kernels::add_over_bins(values.at(0, 0), bases.at(0, 0), rank, frames, activations.at(0, 0));
    CHECK(near(activation_matrix(), times(row(bases).transpose(), row(values)) + h));

    const MatrixXd variances = row(out);
    RealGrid ratios(1, tile_bins, frames);
    kernels::inner_product(values.at(0, 0), out.at(0, 0), frames, sums.at(0, 0));
    CHECK(near(row(sums).col(0), row(values).cwiseProduct(variances).rowwise().sum()));
    kernels::invert_cells(frames, out.at(0, 0));
    CHECK(near(row(out), variances.cwiseInverse()));
    kernels::add_cells(values.at(0, 0), frames, out.at(0, 0));
    CHECK(near(row(out), variances.cwiseInverse() + row(values)));

    kernels::expand_to_ratios(bases.at(0, 0), activations.at(0, 0), rank, frames, 0.5F, values.at(0, 0), out.at(0, 0),
                              ratios.at(0, 0));
    const MatrixXcd model = times(row(bases), activation_matrix()).array() + 0.5;
    CHECK(near(row(out), model.cwiseInverse()));
    CHECK(near(row(ratios), row(values).cwiseQuotient(model.cwiseAbs2())));
  });
}

TEST_CASE("the ratios of blended variances agree with double precision") {
  on_every_target_and_size([](int sources, Random& random) {
    constexpr int outputs = 3;
    constexpr Index frames = 11;
    const auto variances = random_grid<RealGrid>(sources, tile_bins, frames, random);
    const auto power = random_grid<RealGrid>(outputs, tile_bins, frames, random);
    const auto gains = random_grid<RealGrid>(outputs, tile_bins, 1, random);
    const kernels::Blend blend{gains.at(0, 0), variances.tile(0), 0.25F};
    const MatrixXd g = Eigen::MatrixXf::Map(blend.gains, sources, outputs).transpose().cast<double>();
    const MatrixXcd inverses = (times(g, at_bin(variances, 9)).array() + 0.25).inverse();
    const MatrixXcd ratios = at_bin(power, 9).cwiseProduct(inverses.cwiseAbs2());

    RealGrid weights(outputs, tile_bins, frames);
    kernels::invert_blend(blend, weights.tile(0));
    CHECK(near(at_bin(weights, 9), inverses));
    RealGrid above(sources, tile_bins, frames);
    RealGrid below(sources, tile_bins, frames);
    kernels::share_ratios(blend, power.tile(0), above.tile(0), below.tile(0));
    CHECK(near(at_bin(above, 9), times(g.transpose(), ratios)));
    CHECK(near(at_bin(below, 9), times(g.transpose(), inverses)));
    above = below = RealGrid(outputs, tile_bins, sources);
    kernels::sum_ratios(blend, power.tile(0), above.at(0, 0), below.at(0, 0));
    CHECK(near(at_bin(above, 9), times(ratios, at_bin(variances, 9).transpose())));
    CHECK(near(at_bin(below, 9), times(inverses, at_bin(variances, 9).transpose())));
  });
}

TEST_CASE("the Student score and cost hold over twelve decades") {
  test::on_every_target([] {
    Random random(2);
    std::vector<std::complex<float>> values(1024);
    for (auto& value : values) value = std::polar(std::pow(10.0, random.uniform(-6, 6)), random.uniform(0, 6));
    std::vector<std::complex<float>> scores = values;
    const float cost = kernels::student_score(reinterpret_cast<float*>(scores.data()), 1024);
    double expected = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::complex<double> y = values[i];
      expected += std::log1p(std::norm(y));
      CHECK(std::abs(std::complex<double>(scores[i]) * (1 + std::norm(y)) - y) < 1e-6 * std::abs(y));
    }
    CHECK(cost == doctest::Approx(expected).epsilon(1e-6));
  });
}
