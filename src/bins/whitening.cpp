#include "bins/whitening.hpp"

#include "bins/floors.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

BinWhitening scaled(const BinEigenpairs& pairs, int components) {
  const RealGrid& powers = pairs.values;
  double sum = 0;
  for (Index bin = 0; bin < powers.bins(); ++bin) sum += powers.get(0, bin);
  const auto empty = static_cast<float>(floors::bin * sum / static_cast<double>(powers.bins())) + 1e-30F;
  const auto level = [&](int k, Index bin) {
    return std::sqrt(std::max({powers.get(k, bin), floors::direction * powers.get(0, bin), empty}));
  };
  BinMatrices whiten = some_rows(pairs.vectors, 0, components);
  BinMatrices colour = whiten;
  scale_rows(whiten, [&](int k, Index bin) { return 1 / level(k, bin); });
  scale_rows(colour, level);
  return {std::move(whiten), adjoint(colour)};
}

}  // namespace

BinWhitening principal_components(const BinMatrices& covariances, int components) {
  return scaled(hermitian_eigen(covariances), components);
}

BinWhitening symmetric_whitening(const BinMatrices& covariances) {
  const BinEigenpairs pairs = hermitian_eigen(covariances);
  const BinWhitening principal = scaled(pairs, covariances.rows());
  return {product(adjoint(pairs.vectors), principal.whiten), product(principal.colour, pairs.vectors)};
}

BinMatrices projected_back(BinMatrices demixing, const BinMatrices& mixing, const std::vector<int>& microphones) {
  scale_rows(demixing, [&](int k, Index bin) { return mixing.get(microphones[k], bin, k); });
  return demixing;
}

}  // namespace unmix
