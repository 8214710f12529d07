#pragma once

#include "kernels/tiles.hpp"

/// Products within one tile between *values* (a real cell for each frame), *bases* (`rank` real cells) and
/// *activations* (for each frame, `rank` floats padded to `padded_rank`), and the steps between them.
namespace unmix::kernels {

constexpr std::ptrdiff_t padded_rank(std::ptrdiff_t rank) { return (rank + tile_bins - 1) / tile_bins * tile_bins; }

/// values = floor + bases activations
void expand(const float* bases, const float* activations, std::ptrdiff_t rank, std::ptrdiff_t frames, float floor,
            float* values);
/// With R those values, writes 1 / R and, unless `power` is null, power / R^2.
void expand_to_ratios(const float* bases, const float* activations, std::ptrdiff_t rank, std::ptrdiff_t frames,
                      float floor, const float* power, float* inverses, float* ratios);
/// bases = values activations^T
void sum_over_frames(const float* values, const float* activations, std::ptrdiff_t rank, std::ptrdiff_t frames,
                     float* bases);
/// activations += bases^T values
void add_over_bins(const float* values, const float* bases, std::ptrdiff_t rank, std::ptrdiff_t frames,
                   float* activations);

/// Variances that are sums of others: row m of R is floor + the sum over n of gains[m * sources.rows + n] * sources_n.
struct Blend {
  const float* gains;
  Cells sources;
  float floor;
};
/// inverses = 1 / R
void invert_blend(const Blend& blend, MutableCells inverses);
/// Each source's share of the ratios: above = gains^T (power / R^2), and below = gains^T (1 / R).
void share_ratios(const Blend& blend, Cells power, MutableCells above, MutableCells below);
/// Writes a real cell for each gain: the sum over frames of source n times power_m / R_m^2, and times 1 / R_m.
void sum_ratios(const Blend& blend, Cells power, float* above, float* below);

/// values = 1 / values
void invert_cells(std::ptrdiff_t cells, float* values);
/// sum += values
void add_cells(const float* values, std::ptrdiff_t cells, float* sum);
/// The sum over frames of a * b, as one real cell.
void inner_product(const float* a, const float* b, std::ptrdiff_t cells, float* sum);

}  // namespace unmix::kernels
