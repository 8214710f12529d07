#include "projection/whitening.hpp"

#include "core/linear_algebra.hpp"
#include "projection/frame_sums.hpp"

namespace unmix {

Moments moments(AudioView audio) {
  const Index channels = audio.channels();
  // Measuring from the first frame keeps a large offset from drowning a small signal.
  Eigen::VectorXf origin = Eigen::VectorXf::Zero(channels);
  for (int channel = 0; channel < channels && audio.frames() > 0; ++channel) origin[channel] = audio[channel][0];
  const Eigen::VectorXd averages =
      average_frames(audio, channels * (channels + 1), [&](const kernels::Planar& stretch, double* sums) {
        kernels::sum_moments(stretch, origin.data(), sums, sums + channels);
      });
  const auto shift = averages.head(channels);
  return {origin.cast<double>() + shift,
          averages.tail(channels * channels).reshaped(channels, channels) - shift * shift.transpose()};
}

Whitening whitening(const Moments& moments, int components) {
  using Eigen::MatrixXd;
  using Eigen::VectorXd;
  // 110 dB down, a direction holds little but the rounding of single-precision samples.
  constexpr double rank_floor = 1e-11;
  // An offset uses up a channel's digits too. This share of its power puts that rounding below the floor.
  constexpr double offset_share = 1e-3;

  // The rank is found with every channel at the same level, so that a quiet microphone counts as much as a loud one.
  const VectorXd level = (moments.covariance.diagonal() + offset_share * moments.mean.cwiseAbs2()).cwiseSqrt();
  const VectorXd gain = (level.array() > 0).select(level.cwiseInverse(), 0);
  const auto [powers, directions] = symmetric_eigen(gain.asDiagonal() * moments.covariance * gain.asDiagonal());
  const Index rank = (powers.array() > rank_floor * std::max(powers[0], 1.0)).count();
  if (rank == 0) return {moments.mean, MatrixXd(0, level.size()), MatrixXd(level.size(), 0), {}};

  const VectorXd spread = powers.head(rank).cwiseSqrt();
  const MatrixXd whiten =
      spread.cwiseInverse().asDiagonal() * directions.leftCols(rank).transpose() * gain.asDiagonal();
  const MatrixXd colour = level.asDiagonal() * directions.leftCols(rank) * spread.asDiagonal();

  // Any rotation of white signals is white. This one makes them the principal components of the channels as recorded.
  auto [variances, rotation] = symmetric_eigen(colour.transpose() * colour);
  const MatrixXd rotated = colour * rotation;
  for (Index k = 0; k < rank; ++k) {
    variances[k] = rotated.col(k).squaredNorm();
    if (rotated.col(k).maxCoeff() < -rotated.col(k).minCoeff()) rotation.col(k) *= -1;
  }
  const MatrixXd kept = rotation.leftCols(components > 0 ? std::min<Index>(components, rank) : rank);
  return {moments.mean, kept.transpose() * whiten, colour * kept, variances};
}

}  // namespace unmix
