#include <doctest/doctest.h>

#include <memory>

#include "bins/floors.hpp"
#include "bins/low_rank_model.hpp"
#include "bins/sparse_model.hpp"
#include "bins/spherical_model.hpp"
#include "bins/update_rules.hpp"
#include "bins/whitening.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"
#include "support/grids.hpp"
#include "support/samples.hpp"

using namespace unmix;

namespace {

using Array = Eigen::ArrayXXd;

// A model, and its negative log likelihood at each point of a bin, written from its definition.
struct Subject {
  std::string name;
  std::unique_ptr<SourceModel> model;
  std::function<Array(const Array& power, const Array& weights)> cost;
};

std::vector<Subject> subjects(const Spectra& spectra, Random& random) {
  const int size = spectra.rows();
  const auto gaussian = [](const Array& power, const Array& weights) -> Array {
    return (power + 1e-9) * weights - weights.log();
  };
  const auto laplace = [](const Array& power, const Array& weights) -> Array { return power * weights + 1 / weights; };
  const auto sparse = [](const Array& power, const Array& /*weights*/) -> Array {
    const Index inner = power.cols() - 1;
    Array before(power.rows(), power.cols());
    Array after(power.rows(), power.cols());
    before << power.leftCols(1), power.leftCols(inner);
    after << power.rightCols(inner), power.rightCols(1);
    return ((before + power + after) / 3 + floors::variance).log();
  };
  std::vector<Subject> all;
  all.push_back({"Laplace", std::make_unique<SphericalModel>(Prior::laplace, size), laplace});
  all.push_back({"Gauss", std::make_unique<SphericalModel>(Prior::gauss, size), gaussian});
  all.push_back({"Gauss with a background", std::make_unique<SphericalModel>(Prior::gauss, 1), gaussian});
  all.push_back(
      {"ILRMA", std::make_unique<LowRankModel>(LowRankModel::Shape{size, 3, false}, spectra, random), gaussian});
  all.push_back(
      {"FastMNMF2", std::make_unique<LowRankModel>(LowRankModel::Shape{size + 1, 3, true}, spectra, random), gaussian});
  all.push_back({"sparse", std::make_unique<SparseModel>(/*hiss_margin=*/0), sparse});
  return all;
}

double cost_of(const Subject& subject, const Spectra& spectra, const BinMatrices& demixing) {
  const RealGrid power = output_power(demixing, spectra);
  RealGrid weights(power.rows(), power.bins(), power.columns());
  for (Index tile = 0; tile < power.tiles(); ++tile) subject.model->weigh(power, tile, weights.tile(tile));
  double sum = 0;
  for (Index bin = 0; bin < spectra.bins(); ++bin) {
    sum += subject.cost(test::at_bin(power, bin), test::at_bin(weights, bin)).rowwise().mean().sum() -
           std::log(std::norm(test::determinant(test::at_bin(demixing, bin))));
  }
  return sum / static_cast<double>(spectra.bins());
}

Spectra white_room_spectra(int size, std::uint64_t seed) {
  const Spectra spectra = Stft(128, 2).analyse(test::room_mixture(size, size, 1.5, 0.2, seed, 8000).microphones);
  return product(principal_components(covariance(spectra, spectra), size).whiten, spectra);
}

}  // namespace

TEST_CASE("the cost never rises, for every model under every rule") {
  for (const int size : {2, 3}) {
    const int rounds = size == 2 ? 500 : 30;
    const Spectra spectra = white_room_spectra(size, size);
    ProjectEachBin each_bin;
    ProjectAllBins all_bins;
    for (UpdateRule* rule : std::initializer_list<UpdateRule*>{&each_bin, &all_bins}) {
      Random random(size);
      for (const Subject& subject : subjects(spectra, random)) {
        INFO(subject.name, ", channels ", size, ", each bin ", rule == &each_bin);
        BinMatrices demixing = identity(size, spectra.bins(), size);
        std::vector<double> costs;
        demix(spectra, *subject.model, *rule, rounds, demixing, [&](int done) {
          if (done <= 30 || done % 50 == 0) costs.push_back(cost_of(subject, spectra, demixing));
        });
        for (std::size_t i = 1; i < costs.size(); ++i) CHECK(costs[i] <= costs[i - 1] + 1e-4);
        CHECK(costs.back() < costs.front());
      }
    }
  }
}

TEST_CASE("empty bins and silent frames leave every matrix finite") {
  Spectra spectra = white_room_spectra(2, 1);
  for (int row = 0; row < 2; ++row) {
    tile_of(spectra, row, 1) = 0;
    for (Index tile = 0; tile < spectra.tiles(); ++tile) tile_of(spectra, row, tile).leftCols(100) = 0;
  }
  tile_of(spectra, 1, 2) = tile_of(spectra, 0, 2);
  Random random(1);
  for (const Subject& subject : subjects(spectra, random)) {
    INFO(subject.name);
    BinMatrices demixing = identity(2, spectra.bins(), 2);
    ProjectEachBin rule;
    demix(spectra, *subject.model, rule, 200, demixing);
    CHECK(as_array(demixing).allFinite());
  }
}
