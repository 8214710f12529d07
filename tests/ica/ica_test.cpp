#include "ica/sound_ica.hpp"

#include <doctest/doctest.h>

#include <limits>

#include "core/linear_algebra.hpp"
#include "core/parallel.hpp"
#include "projection/whitening.hpp"
#include "support/mixtures.hpp"
#include "unmix/error.hpp"

using namespace unmix;
using Eigen::MatrixXd;

namespace {

std::vector<Options> every_method() {
  std::vector<Options> methods;
  for (const Contrast contrast : {Contrast::logcosh, Contrast::exp, Contrast::kurtosis}) {
    methods.push_back({.contrast = contrast});
    methods.push_back({.contrast = contrast, .deflation = true});
  }
  for (const Method method : {Method::infomax, Method::kurtosis, Method::map}) methods.push_back({.method = method});
  return methods;
}

template <class Check>
void for_every_method(const Check& check) {
  for (const Options& options : every_method()) {
    INFO("method ", options.method, ", contrast ", options.contrast, ", deflation ", options.deflation);
    check(options);
  }
}

}  // namespace

TEST_CASE("every method separates peaky and flat sources, whatever the gain and the threads") {
  Random random(1);
  MatrixXd sources = test::laplace_signals(4, 60000, random);
  for (double& sample : sources.row(3)) sample = random.uniform(-1, 1) * std::sqrt(3);
  const MatrixXd mixing = random_normal(5, 4, random);
  const Audio audio = test::to_audio((mixing * sources).array() + 3);
  for_every_method([&](const Options& options) {
    const Unmixing found = independent_components(audio, options);
    CHECK(found.converged);
    CHECK(test::worst_isolation_db(found.unmixing * mixing, 4) > 28);
    CHECK((found.unmixing * found.mixing).isIdentity(1e-6));
    CHECK(moments(transformed(found.unmixing, found.mean, audio)).covariance.diagonal().isOnes(1e-4));
    CHECK(std::ranges::count(found.gaussian, true) == 0);
    with_threads(1, [&] { CHECK(independent_components(audio, options).unmixing == found.unmixing); });
    for (const double gain : {1e-4, 1e4}) {
      const Unmixing scaled = independent_components(test::to_audio(gain * test::to_matrix(audio)), options);
      CHECK((gain * scaled.unmixing * found.mixing).isIdentity(1e-3));
    }
  });
}

TEST_CASE("two voices converge among six Gaussian noises, which are called noise") {
  Random random(2);
  MatrixXd sources = random_normal(8, 60000, random);
  sources.topRows(2) = test::laplace_signals(2, 60000, random);
  const MatrixXd mixing = random_normal(8, 8, random);
  const Audio audio = test::to_audio(mixing * sources);
  for_every_method([&](const Options& options) {
    const Unmixing found = independent_components(audio, options);
    CHECK(found.converged);
    CHECK(test::worst_isolation_db(found.unmixing * mixing, 2) > 22);
    CHECK(std::ranges::count(found.gaussian, true) == 6);
  });
}

TEST_CASE("infomax converges where its cost falls by less than it is rounded") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    MatrixXd sources = random_normal(8, 60000, random);
    sources.topRows(2) = test::laplace_signals(2, 60000, random);
    const Audio audio = test::to_audio(random_normal(8, 8, random) * sources);
    CHECK(independent_components(audio, {.method = Method::infomax}).converged);
  }
}

TEST_CASE("spare channels take out as much hiss as the best matrix would, whatever their gains") {
  Random random(5);
  const MatrixXd sources = test::laplace_signals(2, 60000, random);
  const MatrixXd mixing = (MatrixXd(4, 2) << 1, 0.6, 0.4, 1, 0.1, -0.05, 0.02, 0.1).finished();
  const MatrixXd heard = mixing * sources + 0.05 * random_normal(4, 60000, random);
  // With unit sources and known noise, the least error that any matrix leaves is on this diagonal.
  const double least = inverse(MatrixXd::Identity(2, 2) + mixing.transpose() * mixing / 0.0025).trace();
  for (const Eigen::Vector4d& gains : {Eigen::Vector4d(1, 1, 10, 10), Eigen::Vector4d(0.01, 1, 1, 1)}) {
    const Audio audio = test::to_audio(gains.asDiagonal() * heard);
    for_every_method([&](Options options) {
      options.sources = 2;
      const Unmixing found = independent_components(audio, options);
      const MatrixXd outputs = test::to_matrix(transformed(found.unmixing, found.mean, audio));
      const MatrixXd shares = (sources.rowwise().normalized() * outputs.rowwise().normalized().transpose()).cwiseAbs2();
      CHECK(2 - shares.rowwise().maxCoeff().sum() < 1.25 * least);
      CHECK((found.unmixing * found.mixing).isIdentity(1e-6));
    });
  }
}

TEST_CASE("a square wave and a Cauchy signal give a finite, invertible result for every seed") {
  Random random(3);
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    MatrixXd sources(2, 1000);
    for (Index t = 0; t < 1000; ++t) sources.col(t) << (t / 31 % 2 == 0 ? 1 : -1), random.normal() / random.normal();
    const Audio audio = test::to_audio(random_normal(2, 2, random) * sources);
    for_every_method([&](Options options) {
      if (options.method == Method::map && seed % 20 != 0) return;  // It is much the slowest on so few samples.
      options.seed = seed;
      const Unmixing found = independent_components(audio, options);
      CHECK((found.unmixing * found.mixing).isIdentity(1e-6));
    });
  }
}

TEST_CASE("one talker on four noiseless microphones is one source, and asking for two is an error") {
  Random random(4);
  const MatrixXd mixing = random_normal(4, 1, random);
  const Audio audio = test::to_audio(mixing * test::laplace_signals(1, 8000, random));
  for_every_method([&](Options options) {
    const Unmixing found = independent_components(audio, options);
    REQUIRE(found.mixing.cols() == 1);
    CHECK(found.mixing.cwiseAbs().isApprox(mixing.cwiseAbs(), 0.05));
    options.sources = 2;
    CHECK_THROWS_WITH_AS(independent_components(audio, options), doctest::Contains("only 1 independent signal"), Error);
  });
}

TEST_CASE("silence and NaN are errors") {
  Audio audio(2, 1000, 8000);
  CHECK_THROWS_WITH_AS(independent_components(audio), doctest::Contains("silent"), Error);
  audio[1][500] = std::numeric_limits<float>::quiet_NaN();
  CHECK_THROWS_WITH_AS(independent_components(audio), doctest::Contains("not finite"), Error);
}
