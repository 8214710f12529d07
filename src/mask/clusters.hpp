#pragma once

#include "core/random.hpp"
#include "spectral/grid.hpp"

/// More sources than microphones. Most points in time and frequency belong to one source, so they cluster by direction.
namespace unmix {

/// The frames on which directions cluster best.
inline constexpr double cluster_frame_seconds = 0.192;

/// Fits an `AngularMixture` and aligns its bins. Returns each source's spatial covariance R_n, stacked. `colour` leads
/// from `white` back to the microphones.
BinMatrices cluster_directions(const Spectra& white, const BinMatrices& colour, int sources, Random& random);

/// The variance v_n of each source at each point, such that x is Gaussian with covariance S = sum_n v_n R_n.
/// `solved` gets S^-1 x.
RealGrid infer_variances(const BinMatrices& covariances, const Spectra& white, Spectra& solved);

}  // namespace unmix
