// Noisy ICA, x = A s + e. Maximised over everything at once, the posterior runs off to no noise, or to huge columns
// and tiny sources. So the sources have unit variance, and are integrated out while the noise is sought.
#include <algorithm>

#include "core/linear_algebra.hpp"
#include "core/parallel.hpp"
#include "ica/search.hpp"
#include "ica/sparse_prior.hpp"

namespace unmix {
namespace {

using Eigen::ArrayXd;
using Eigen::MatrixXd;

/// White noise has the same variance in any filtering of unit gain. A high-pass filter takes out most of a sound, and
/// so bounds the noise even if the sources are nearly Gaussian and could pass for it.
double noise_ceiling(AudioView audio, const Whitening& whitening) {
  constexpr double sampling_margin = 1.05;
  const Index frames = std::min<Index>(audio.frames() - 2, 1 << 18);
  const AudioView middle = audio.slice((audio.frames() - 2 - frames) / 2, frames + 2);
  Audio differences = Audio::uninitialised(audio.channels(), frames, audio.rate());
  for (int channel = 0; channel < audio.channels(); ++channel) {
    const auto x = middle[channel];
    for (Index t = 0; t < frames; ++t) differences[channel][t] = x[t] - 2 * x[t + 1] + x[t + 2];
  }
  const MatrixXd axes = whitening.variances.cwiseSqrt().asDiagonal() * whitening.whiten;
  return sampling_margin *
         symmetric_eigen(axes * moments(differences).covariance * axes.transpose()).values.minCoeff() / 6;
}

/// Unit-variance outputs that each hold one source and Gaussian noise, but nothing of the other sources.
class NoisyOutputs {
 public:
  NoisyOutputs(const WhiteData& data, const MatrixXd& rows, const ArrayXd& variances)
      : noise_gains_((rows.array().square().rowwise() / variances.transpose()).rowwise().sum()) {
    const Audio outputs = data.outputs(rows);
    for (int k = 0; k < outputs.channels(); ++k) fits_.emplace_back(outputs[k]);
  }

  SparseFit::Best fit(Index k, double noise_variance) const {
    return fits_[k].given_noise(std::clamp(noise_variance * noise_gains_[k], 1e-12, 0.99));
  }

  /// The most probable noise variance up to `ceiling`, to within 2%.
  double noise_variance(double ceiling) const {
    const auto variance_at = [&](int step) { return ceiling * std::exp(-0.75 / 32 * step); };
    const Peak peak = find_peak(16 * 32 + 1, 32, [&](int step) {
      ArrayXd likelihoods(noise_gains_.size());
      parallel_for(likelihoods.size(), [&](Index k) { likelihoods[k] = fit(k, variance_at(step)).log_likelihood; });
      return likelihoods.sum();
    });
    return variance_at(peak.place);
  }

 private:
  ArrayXd noise_gains_;
  std::vector<SparseFit> fits_;
};

}  // namespace

Found Search::noisy_map() {
  // In white coordinates A = D R', with R orthogonal and D^2 = 1 - noise / variance: the signal's share of each axis.
  const ArrayXd variances = whitening_.variances.head(whitening_.components());
  const double most_noise = 0.98 * variances.minCoeff();
  const bool square = whitening_.components() == whitening_.rank() && noise_variance_ == 0;
  const double ceiling = square ? std::clamp(noise_ceiling(audio_, whitening_), 0.0, most_noise) : 0;
  double noise = 0;
  ArrayXd signal_share = ArrayXd::Ones(variances.size());
  const auto scaled = [](const MatrixXd& rows, const ArrayXd& gains) -> MatrixXd {
    return (rows * gains.matrix().asDiagonal()).rowwise().normalized();
  };
  // By Stein's lemma, Gaussian noise drops out of FastICA's step, which then points along a column of A, provided
  // that the row lets no other source in. That takes 1 / D, held back where an axis is nearly all noise.
  const Update update = [&](const WhiteData& data, const MatrixXd& rotation) -> MatrixXd {
    const ArrayXd gains = signal_share.sqrt() / (0.95 * signal_share + 0.05);
    const MatrixXd rows = scaled(rotation, gains);
    return fixed_point_update(data.measure(rows, kernels::Nonlinearity::tanh), rows) * gains.matrix().asDiagonal();
  };
  const auto rotate = [&](const MatrixXd& start) {
    return orthonormal_rows(levels_, start, update, kernels::Nonlinearity::tanh, tolerance_or(1e-6));
  };

  Found found = rotate(start_);
  for (int round = 0; round < 8; ++round) {
    const NoisyOutputs outputs(levels_[std::min<std::size_t>(1, levels_.size() - 1)],
                               scaled(found.rows, signal_share.rsqrt()), variances);
    const double before = noise;
    // Spare channels hold noise alone, and measure it directly.
    noise = square ? outputs.noise_variance(ceiling) : std::min(noise_variance_, most_noise);
    signal_share = 1 - noise / variances;
    found = rotate(found.rows);
    for (Index k = 0; k < variances.size(); ++k) found.activity.push_back(outputs.fit(k, noise).activity);
    if (std::abs(noise - before) < 0.01 * most_noise) break;
  }
  found.noise_variance = noise;
  found.rows *= signal_share.sqrt().matrix().asDiagonal();
  found.columns = found.rows.transpose();
  return found;
}

}  // namespace unmix
