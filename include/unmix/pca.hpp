#pragma once

#include <vector>

#include "unmix/table.hpp"

namespace unmix {

/// How many principal components to keep. With none of these set, as many as there are samples or features.
struct PcaOptions {
  int components = 0;
  double variance_share = 0;  ///< The fewest that explain more than this share of the variance.
  bool most_likely = false;   ///< The number that Minka's rule finds most likely. Needs samples >= features.
  bool whiten = false;        ///< Scale each score to unit variance.
};

/// Principal component analysis: the orthogonal directions of greatest variance.
struct Pca {
  std::vector<double> mean;
  Table components;               ///< components x features. Orthonormal rows, each with its largest entry positive.
  std::vector<double> variances;  ///< Along each component, largest first, over `samples - 1`.
  double total_variance = 0;
  double noise_variance = 0;  ///< The mean variance along the components that were left out.
  bool whiten = false;

  /// samples x components
  Table transform(TableView data) const;
  /// The samples that have these scores and lie in the span of the components.
  Table inverse_transform(TableView scores) const;
  /// Each sample's distance from the mean in standard deviations, with `noise_variance` for what the components miss.
  /// Directions in which the data never varied are ignored.
  std::vector<double> mahalanobis(TableView data) const;
};

/// In double precision, unless the data is `float` and single precision resolves the components that are asked for.
/// Its largest square matrix has the size of the shorter side of `data`.
/// Throws `Error` if there are fewer than two samples, too many components, or numbers that are not finite.
Pca principal_components(TableView data, const PcaOptions& options = {});

}  // namespace unmix
