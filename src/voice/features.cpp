#include "voice/features.hpp"

#include <numbers>

#include "core/linear_algebra.hpp"

namespace unmix {
namespace {

using Eigen::MatrixXd;

// The orthonormal DCT-II.
MatrixXd cosine_transform(Index size) {
  const auto length = static_cast<double>(size);
  return MatrixXd::NullaryExpr(size, size, [&](Index k, Index band) {
    return std::sqrt((k == 0 ? 1 : 2) / length) *
           std::cos(std::numbers::pi * static_cast<double>(k * (2 * band + 1)) / (2 * length));
  });
}

// The floor keeps directions that a few seconds of speech hardly explore from dominating.
MatrixXd floored_logarithm(const MatrixXd& covariance) {
  const auto [values, vectors] = symmetric_eigen(covariance);
  const MatrixXd scaled = vectors * (values.array().max(0) + 20).log().matrix().asDiagonal();
  return scaled.lazyProduct(vectors.transpose());
}

}  // namespace

VoiceFeatures voice_features(const Voiceprint& print, Index bands) {
  const MatrixXd transform = cosine_transform(bands);
  VoiceFeatures features;
  features.timbre.resize(print.pitch.size() + bands - 1);
  features.timbre << print.pitch, transform.bottomRows(bands - 1).lazyProduct(print.mean.head(bands));

  // Finer cepstra are mostly noise. The lifter gives the others about the same variance, near 60.
  const Index count = bands * 3 / 5;
  const Eigen::VectorXd lifter = Eigen::ArrayXd::LinSpaced(count, 1, static_cast<double>(count)).pow(0.8);
  const MatrixXd liftered = lifter.asDiagonal() * transform.topRows(count);
  const MatrixXd half = liftered.lazyProduct(print.covariance.topLeftCorner(bands, bands));
  const MatrixXd logarithm = floored_logarithm(half.lazyProduct(liftered.transpose()));
  features.articulation.resize(count * (count + 1) / 2);
  for (Index column = 0; column < count; ++column)
    features.articulation.segment(column * (column + 1) / 2, column + 1) = logarithm.col(column).head(column + 1);
  return features;
}

}  // namespace unmix
