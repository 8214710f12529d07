#include "room/band_reassignment.hpp"

#include <doctest/doctest.h>

#include "room/reassignment_features.hpp"
#include "room/reassignment_weights.hpp"
#include "spectral/bin_algebra.hpp"
#include "support/samples.hpp"
#include "support/signals.hpp"

using namespace unmix;

namespace {

// The outputs, each with the shares that it owns.
Audio reshared(AudioView images) {
  const Stft stft = reassignment_frames(images.rate());
  const std::vector<RealGrid> shares = owned_shares(images);
  BinMatrices matrices(images.channels(), stft.bins(), images.channels(), 0);
  for (int k = 0; k < images.channels(); ++k) {
    for (int j = 0; j < images.channels(); ++j) {
      for (Index bin = 0; bin < stft.bins(); ++bin) matrices.set(k, bin, j, shares[k].get(j, bin));
    }
  }
  Audio result(images);
  stft.synthesise(product(matrices, stft.analyse(images)), result);
  return result;
}

// Two signals through a 2 by 2 matrix, in the bins from `first` to `end` alone.
Audio mixed_in_band(AudioView pair, Index first, Index end, const std::array<float, 4>& gains) {
  const Stft stft = reassignment_frames(pair.rate());
  BinMatrices matrices = identity(2, stft.bins(), 2);
  for (Index bin = first; bin < end; ++bin) {
    for (int i = 0; i < 4; ++i) matrices.set(i / 2, bin, i % 2, gains[i]);
  }
  Audio result(pair);
  stft.synthesise(product(matrices, stft.analyse(pair)), result);
  return result;
}

}  // namespace

TEST_CASE("the weights were fitted to as many features as there are") {
  const Audio voices = test::voices(2, 3, 8000);
  CHECK(reassignment_features(reassignment_frames(8000).analyse(voices)).rows() == reassignment_weights::feature_count);
}

TEST_CASE("a voice that was split, in a band where the other has nothing, is made whole") {
  const Audio truth = mixed_in_band(test::room_mixture(2, 2, 10, 0.4, 3, 8000).truth(), 0, 30, {1, 0, 0, 0});
  const Audio split = mixed_in_band(truth, 0, 30, {0.6F, 0, 0.4F, 1});
  CHECK(test::error_db(reshared(split), truth) < test::error_db(split, truth) - 6);
}

TEST_CASE("a band that was swapped is put back") {
  const Audio truth = test::room_mixture(2, 2, 10, 0.4, 4, 8000).truth();
  const Audio swapped = mixed_in_band(truth, 36, 44, {0, 1, 1, 0});
  CHECK(test::error_db(reshared(swapped), truth) < test::error_db(swapped, truth) - 3);
}

TEST_CASE("sources that are already apart stay so, however many and at any rate") {
  for (const int count : {2, 4, 8}) {
    CAPTURE(count);
    const Audio truth = test::room_mixture(2, count, 8, 0.3, count, 48000 / count).truth();
    CHECK(test::error_db(reshared(truth), truth) < -28);
  }
}
