#pragma once

#include <span>

#include "kernels/tiles.hpp"

/// The passes of the frequency-domain loop over one tile. `spectra` is channels by frames.
namespace unmix::kernels {

/// power = |demixing spectra|^2, in real cells.
void output_power(Cells demixing, Cells spectra, MutableCells power);
/// The same, added to `power`.
void add_output_power(Cells demixing, Cells spectra, MutableCells power);

struct WeightedSum {
  const float* weights;  ///< A real cell for each frame.
  float* sum;            ///< One complex cell.
};
/// Adds weight * a conj(b) to each sum, over the frames from `begin` to `end` of two rows of complex cells.
void add_weighted_correlations(const float* a, const float* b, std::ptrdiff_t begin, std::ptrdiff_t end,
                               std::span<const WeightedSum> sums);

/// For each row k of the real `weights`, the mean over frames of weight * x x^H. They are stacked in `covariances`.
void weighted_covariances(Cells spectra, Cells weights, MutableCells covariances);

/// One sweep of iterative projection (N. Ono, 2011): row k of W becomes w^H, with w = (W V_k)^-1 e_k and w^H V_k w = 1.
/// `scratch` has a row more than `demixing`, and twice its columns.
void project_iteratively(Cells covariances, MutableCells demixing, MutableCells scratch);

}  // namespace unmix::kernels
