#pragma once

#include <Eigen/Core>
#include <functional>
#include <vector>

#include "unmix/ica.hpp"

// The prior of noisy ICA: a source is zero for part of the time, and otherwise has heavy tails.
namespace unmix {

struct Peak {
  int place;
  double value;
};
/// The greatest of `places` values, which may have several peaks: it tries every `stride`-th, a power of two, and then
/// closes in on the best of those.
Peak find_peak(int places, int stride, const std::function<double(int)>& value);

/// How well that prior, blurred by Gaussian noise, explains a signal of unit variance.
class SparseFit {
 public:
  explicit SparseFit(std::span<const float> signal);

  struct Best {
    double log_likelihood;  ///< Less a constant.
    double activity;        ///< As in `Ica`.
  };
  /// Over the prior's shapes, if this share of the signal's variance is noise.
  Best given_noise(double share) const;

 private:
  Eigen::ArrayXd counts_;  ///< A histogram of the squared samples.
  Eigen::ArrayXd squares_;
};

/// The sources that maximise the posterior, sample by sample, given the mixing matrix and the noise variance.
Table most_probable_sources(const Ica& ica, TableView data);

}  // namespace unmix
