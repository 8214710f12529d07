#include "ica/sound_ica.hpp"

#include <fmt/format.h>

#include "core/linear_algebra.hpp"
#include "ica/search.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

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

/// Extends unit rows on the strongest components to all of them. The weaker ones hold some of each source too, unless
/// every channel has the same noise. By Stein's lemma one step of FastICA finds how much, whatever the noise's colour.
Eigen::MatrixXd with_weak_components(const Eigen::MatrixXd& strong_rows, const WhiteData& data) {
  const Index weak = data.size() - strong_rows.cols();
  if (weak == 0) return strong_rows;
  Eigen::MatrixXd rows = Eigen::MatrixXd::Zero(strong_rows.rows(), data.size());
  rows.leftCols(strong_rows.cols()) = strong_rows;
  const Eigen::MatrixXd moved = fixed_point_update(data.measure(rows, kernels::Nonlinearity::tanh), rows);
  for (Index k = 0; k < rows.rows(); ++k) {
    const double strength = moved.row(k).dot(rows.row(k));
    if (looks_gaussian(strength, kernels::Nonlinearity::tanh, data.frames())) continue;
    // James and Stein's shrinkage: where the noise is faint, the step would be mostly sampling error.
    const double error = 0.1 * static_cast<double>(weak) / static_cast<double>(data.frames());
    const double trust = std::max(0.0, 1 - error / moved.row(k).tail(weak).squaredNorm());
    rows.row(k).tail(weak) = trust / strength * moved.row(k).tail(weak);
  }
  return rows.rowwise().normalized();
}

}  // namespace

Unmixing independent_components(AudioView audio, const Options& options) {
  const Whitening all = checked_whitening(audio, options.sources);
  const int count = options.sources > 0 ? options.sources : all.rank();
  const Whitening white{all.mean, all.whiten.topRows(count), all.colour.leftCols(count), all.variances};
  const IcaOptions settings{.method = options.method,
                            .contrast = options.contrast,
                            .deflation = options.deflation,
                            .iterations = options.iterations,
                            .seed = options.seed,
                            .progress = options.progress};
  Search search(audio, white, settings, white.left_out_variance());
  const Found found = search.run();
  const Eigen::MatrixXd strong_rows = found.rows.rowwise().normalized();
  const Eigen::MatrixXd rows = with_weak_components(strong_rows, WhiteData(audio, all));
  return {.mean = white.mean,
          .unmixing = rows * all.whiten,
          .mixing = all.colour * pseudo_inverse(rows),
          .iterations = found.iterations,
          .converged = found.converged,
          .convergence = found.steps,
          .gaussian = search.gaussian_outputs(strong_rows)};
}

}  // namespace unmix
