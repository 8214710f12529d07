#include "ica/sound_ica.hpp"

#include <fmt/format.h>

#include "core/linear_algebra.hpp"
#include "ica/search.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

using Eigen::MatrixXd;

Whitening checked_whitening(AudioView audio, int sources) {
  const Moments measured = moments(audio);
  if (!measured.covariance.allFinite()) throw Error("the input holds samples that are not finite numbers");
  Whitening white = whitening(measured);
  if (white.rank() == 0) throw Error("the input is silent: no channel varies");
  if (sources > white.rank()) {
    throw Error(fmt::format(
        "{} sources were asked for, but the {} channels hold only {} independent signal{}{}; ask for {} at most",
        sources, audio.channels(), white.rank(), white.rank() == 1 ? "" : "s",
        white.rank() < audio.channels() ? " (some are silent, or copies or sums of others)" : "", white.rank()));
  }
  return white;
}

/// The `count` white signals that hold the most of as many sources. They are the strongest components only if every
/// channel has the same noise. By Stein's lemma a step of FastICA points at a source, whatever the noise's colour, so
/// one such step over all the components finds how much of the weaker ones to add.
Whitening signal_subspace(AudioView audio, const Whitening& all, int count, std::uint64_t seed) {
  const int weak = all.rank() - count;
  if (count == 0 || weak == 0) return all;
  const Whitening strongest{all.mean, all.whiten.topRows(count), all.colour.leftCols(count), all.variances};
  const MatrixXd rotation = Search(audio, strongest, {.seed = seed}, 0).run().rows;
  MatrixXd basis = MatrixXd::Identity(count, all.rank());
  const MatrixXd rows = rotation * basis;
  const MatrixXd moved = fixed_point_update(WhiteData(audio, all).measure(rows, kernels::Nonlinearity::tanh), rows);
  for (Index k = 0; k < count; ++k) {
    const double strength = moved.row(k).dot(rows.row(k));
    if (looks_gaussian(strength, kernels::Nonlinearity::tanh, audio.frames())) continue;
    // James and Stein's shrinkage: where the noise is faint, the step would be mostly sampling error.
    const double error = 0.1 * weak / static_cast<double>(audio.frames());
    const double trust = std::max(0.0, 1 - error / moved.row(k).tail(weak).squaredNorm());
    basis.rightCols(weak) += trust / strength * rotation.row(k).transpose() * moved.row(k).tail(weak);
  }
  const auto [powers, axes] = symmetric_eigen(basis * basis.transpose());
  basis = axes * powers.cwiseSqrt().cwiseInverse().asDiagonal() * axes.transpose() * basis;
  return {all.mean, basis * all.whiten, all.colour * basis.transpose(), all.variances};
}

}  // namespace

Unmixing independent_components(AudioView audio, const Options& options) {
  const Whitening white =
      signal_subspace(audio, checked_whitening(audio, options.sources), options.sources, options.seed);
  const IcaOptions settings{.method = options.method,
                            .contrast = options.contrast,
                            .deflation = options.deflation,
                            .iterations = options.iterations,
                            .seed = options.seed,
                            .progress = options.progress};
  Search search(audio, white, settings, white.left_out_variance());
  const Found found = search.run();
  const MatrixXd rows = found.rows.rowwise().normalized();
  return {.mean = white.mean,
          .unmixing = rows * white.whiten,
          .mixing = white.colour * inverse(rows),
          .iterations = found.iterations,
          .converged = found.converged,
          .convergence = found.steps,
          .gaussian = search.gaussian_outputs(rows)};
}

}  // namespace unmix
