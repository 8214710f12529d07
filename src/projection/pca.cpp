#include "unmix/pca.hpp"

#include <fmt/format.h>

#include <limits>
#include <numbers>

#include "projection/principal_axes.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

using Eigen::ArrayXd;

/// Below this share of the first variance, a direction holds only rounding error.
constexpr double no_variance = 1e-20;

/// Minka, "Automatic choice of dimensionality for PCA" (2000): Laplace's approximation of each number's evidence.
Index most_likely_count(const ArrayXd& variances, double samples) {
  const Index size = variances.size();
  const double log_two_pi_per_sample = std::log(2 * std::numbers::pi / samples);
  double of_kept = 0;  // The terms that do not depend on the noise.
  double best = -std::numeric_limits<double>::infinity();
  Index choice = 1;
  for (Index kept = 1; kept < size && variances[kept - 1] > 1e-14 * variances[0]; ++kept) {
    const double newest = variances[kept - 1];
    const auto left_out = static_cast<double>(size - kept);
    of_kept += std::lgamma((left_out + 1) / 2) - (left_out + 1) / 2 * std::log(std::numbers::pi) - std::log(2) -
               samples / 2 * std::log(newest) + (left_out + 1) / 2 * log_two_pi_per_sample -
               (newest - variances.tail(size - kept)).log().sum() / 2 -
               (1 / newest - variances.head(kept - 1).inverse()).log().sum() / 2;
    const double noise = std::max(variances.tail(size - kept).mean(), 1e-15 * variances[0]);
    const double evidence = of_kept - samples * left_out / 2 * std::log(noise) -
                            left_out / 2 * (1 / noise - variances.head(kept).inverse()).log().sum();
    if (evidence > best) {
      best = evidence;
      choice = kept;
    }
  }
  return choice;
}

Index count_to_keep(const ArrayXd& powers, double samples, const PcaOptions& options) {
  if (options.components > 0) return options.components;
  if (options.most_likely) return most_likely_count(powers / (samples - 1), samples);
  if (options.variance_share <= 0) return powers.size();
  Index count = 0;
  for (double missing = options.variance_share * powers.sum(); missing >= 0 && count < powers.size(); ++count) {
    missing -= powers[count];
  }
  return count;
}

/// 1 / deviation, or 0 where there is none.
ArrayXd inverse_deviations(const std::vector<double>& variances) {
  const ArrayXd values = as_vector(variances);
  return (values > no_variance * values[0]).select(values.rsqrt(), 0);
}

}  // namespace

Pca principal_components(TableView data, const PcaOptions& options) {
  Pca pca;
  pca.mean = checked_means(data);
  pca.whiten = options.whiten;
  const Index most = std::min(data.rows, data.columns);
  if (options.components < 0 || options.components > most) {
    throw Error(fmt::format("{} components were asked for, but {} samples of {} features have from 1 to {}",
                            options.components, data.rows, data.columns, most));
  }
  if (options.most_likely && data.rows < data.columns) {
    throw Error("finding the most likely number of components needs at least as many samples as features");
  }
  const auto samples = static_cast<double>(data.rows);
  // Single precision seldom resolves the weakest of all components, so it is tried only for a few.
  const bool wants_few = options.components > 0 || options.variance_share > 0;
  const Precision precision = wants_few && !options.most_likely ? precision_of(data) : Precision::full;
  PrincipalAxes found({data, pca.mean.data()}, options.components, precision);
  Index count = count_to_keep(as_vector(found.powers()), samples, options);
  if (precision == Precision::single && !found.resolves_in_single(count)) {
    found = PrincipalAxes({data, pca.mean.data()}, options.components);
    count = count_to_keep(as_vector(found.powers()), samples, options);
  }
  pca.components = found.axes(count);
  const Eigen::VectorXd variances = as_vector(found.powers()) / (samples - 1);
  pca.variances = to_vector(variances.head(count));
  pca.total_variance = variances.sum();
  pca.noise_variance = count < most ? variances.tail(most - count).mean() : 0;
  return pca;
}

Table Pca::transform(TableView data) const {
  // Whitening would magnify the rounding in weak components.
  Table scores = affine(data, mean, components, {}, whiten ? Precision::full : precision_of(data));
  if (whiten) as_matrix(scores).array().rowwise() *= inverse_deviations(variances).transpose();
  return scores;
}

Table Pca::inverse_transform(TableView scores) const {
  if (!whiten) return affine(scores, {}, components.view().transposed(), mean);
  const Table coloured = to_table(as_matrix(components).transpose() * as_vector(variances).cwiseSqrt().asDiagonal());
  return affine(scores, {}, coloured, mean);
}

std::vector<double> Pca::mahalanobis(TableView data) const {
  const Table scores = affine(data, mean, components);
  ArrayXd squares = (as_matrix(scores) * inverse_deviations(variances).matrix().asDiagonal()).rowwise().squaredNorm();
  if (noise_variance > 1e-14 * variances[0]) {
    const Table nearest = affine(scores, {}, components.view().transposed(), mean);
    squares += (as_matrix(Table(data)) - as_matrix(nearest)).rowwise().squaredNorm().array() / noise_variance;
  }
  return to_vector(squares.sqrt());
}

}  // namespace unmix
