#pragma once

#include "kernels/tiles.hpp"

/// One tile of a mixture whose sources have known spatial covariances, which are stacked. `priors` has a float for
/// each source in each frame, frame after frame. A source whose prior is 0 costs nothing there, and its results are 0.
namespace unmix::kernels {

inline constexpr int most_guided_channels = 8;

/// Each source's posterior at each point, if it is an angular Gaussian whose inverse covariance has determinant 1.
/// `variances` gets a first guess at its variance. Both are real.
void angular_posteriors(Cells precisions, Cells spectra, const float* priors, MutableCells posteriors,
                        MutableCells variances);

/// Adds to `sums` the posteriors that `priors` make of the real `likelihoods`, times one row of `weights`.
void add_posteriors(Cells likelihoods, const float* priors, const float* weights, MutableCells sums);

/// A multichannel Wiener filter. With S = noise + sum_n v_n R_n, each of source n's rows of `paths` gives the output
/// v_n path S^-1 x.
void wiener_filter(Cells covariances, Cells noise, Cells paths, Cells variances, const float* priors, Cells spectra,
                   MutableCells outputs);

}  // namespace unmix::kernels
