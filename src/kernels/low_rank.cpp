#include "kernels/low_rank.hpp"

#include <algorithm>
#include <array>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/low_rank.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {
using namespace lanes;

constexpr Size vectors = tile_bins / width;
// Eight sums at once hide the latency of adding.
constexpr int chains = 8;
constexpr int cells_at_once = std::max<Size>(1, chains / vectors);

void expand(const float* bases, const float* activations, Size rank, Size frames, float floor, float* values) {
  in_groups<cells_at_once>(frames, [=](Size first, auto count) HWY_ATTR {
    std::array<Real, count * vectors> sums;
    sums.fill(all(floor));
    for (Size k = 0; k < rank; ++k) {
      for (int t = 0; t < count; ++t) {
        const Real active = all(activations[(first + t) * padded_rank(rank) + k]);
        for (Size v = 0; v < vectors; ++v) {
          sums[t * vectors + v] = hn::MulAdd(load(bases + k * tile_bins + v * width), active, sums[t * vectors + v]);
        }
      }
    }
    for (Size i = 0; i < count * vectors; ++i) store(sums[i], values + first * tile_bins + i * width);
  });
}

void sum_over_frames(const float* values, const float* activations, Size rank, Size frames, float* bases) {
  in_groups<cells_at_once>(rank, [&](Size first, auto count) HWY_ATTR {
    std::array<Real, count * vectors> sums;
    sums.fill(all(0));
    for (Size t = 0; t < frames; ++t) {
      for (int k = 0; k < count; ++k) {
        const Real active = all(activations[t * padded_rank(rank) + first + k]);
        for (Size v = 0; v < vectors; ++v) {
          sums[k * vectors + v] = hn::MulAdd(load(values + t * tile_bins + v * width), active, sums[k * vectors + v]);
        }
      }
    }
    for (Size i = 0; i < count * vectors; ++i) store(sums[i], bases + first * tile_bins + i * width);
  });
}

void add_over_bins(const float* values, const float* bases, Size rank, Size frames, float* activations) {
  // Here the lanes run across the bases, which saves a sum across lanes for every activation.
  for (Size first = 0; first < rank; first += width) {
    HWY_ALIGN std::array<float, tile_bins * width> transposed{};
    for (Size k = 0; k < std::min(width, rank - first); ++k) {
      for (Size bin = 0; bin < tile_bins; ++bin) transposed[bin * width + k] = bases[(first + k) * tile_bins + bin];
    }
    in_groups<chains>(frames, [&](Size start, auto count) HWY_ATTR {
      float* active = activations + start * padded_rank(rank) + first;
      std::array<Real, count> sums;
      for (int t = 0; t < count; ++t) sums[t] = load(active + t * padded_rank(rank));
      for (Size bin = 0; bin < tile_bins; ++bin) {
        const Real basis = load(&transposed[bin * width]);
        for (int t = 0; t < count; ++t)
          sums[t] = hn::MulAdd(basis, all(values[(start + t) * tile_bins + bin]), sums[t]);
      }
      for (int t = 0; t < count; ++t) store(sums[t], active + t * padded_rank(rank));
    });
  }
}

void combine_rows(const float* gains, Cells in, float floor, MutableCells out) {
  in_groups<4>(out.rows, [=](Size first, auto rows) HWY_ATTR {
    for (Size at = 0; at < in.columns * tile_bins; at += tile_bins) {
      std::array<Real, rows * vectors> sums;
      sums.fill(all(floor));
      for (Size j = 0; j < in.rows; ++j) {
        for (Size v = 0; v < vectors; ++v) {
          const Real value = load_once(in.row(j) + at + v * width);
          for (int i = 0; i < rows; ++i) {
            sums[i * vectors + v] = hn::MulAdd(all(gains[(first + i) * in.rows + j]), value, sums[i * vectors + v]);
          }
        }
      }
      for (Size i = 0; i < rows * vectors; ++i) store(sums[i], out.row(first + i / vectors) + at + i % vectors * width);
    }
  });
}

void invert_variances(const float* power, Size cells, float* variances, float* ratios) {
  for (Size at = 0; at < cells * tile_bins; at += width) {
    const Real inverse = all(1) / load(variances + at);
    store(inverse, variances + at);
    if (ratios != nullptr) store(load(power + at) * inverse * inverse, ratios + at);
  }
}

void add_cells(const float* values, Size cells, float* sum) {
  for (Size at = 0; at < cells * tile_bins; at += width) store(load(sum + at) + load(values + at), sum + at);
}

void inner_product(const float* a, const float* b, Size cells, float* sum) {
  std::array<Real, tile_bins / width> sums;
  sums.fill(all(0));
  for (Size at = 0; at < cells * tile_bins; at += tile_bins) {
    for (Size v = 0; v < tile_bins / width; ++v) {
      sums[v] = hn::MulAdd(load(a + at + v * width), load(b + at + v * width), sums[v]);
    }
  }
  for (Size v = 0; v < tile_bins / width; ++v) store(sums[v], sum + v * width);
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {

void expand(const float* bases, const float* activations, std::ptrdiff_t rank, std::ptrdiff_t frames, float floor,
            float* values) {
  UNMIX_DISPATCH(expand)(bases, activations, rank, frames, floor, values);
}
void sum_over_frames(const float* values, const float* activations, std::ptrdiff_t rank, std::ptrdiff_t frames,
                     float* bases) {
  UNMIX_DISPATCH(sum_over_frames)(values, activations, rank, frames, bases);
}
void add_over_bins(const float* values, const float* bases, std::ptrdiff_t rank, std::ptrdiff_t frames,
                   float* activations) {
  UNMIX_DISPATCH(add_over_bins)(values, bases, rank, frames, activations);
}
void combine_rows(const float* gains, Cells in, float floor, MutableCells out) {
  UNMIX_DISPATCH(combine_rows)(gains, in, floor, out);
}
void invert_variances(const float* power, std::ptrdiff_t cells, float* variances, float* ratios) {
  UNMIX_DISPATCH(invert_variances)(power, cells, variances, ratios);
}
void add_cells(const float* values, std::ptrdiff_t cells, float* sum) { UNMIX_DISPATCH(add_cells)(values, cells, sum); }
void inner_product(const float* a, const float* b, std::ptrdiff_t cells, float* sum) {
  UNMIX_DISPATCH(inner_product)(a, b, cells, sum);
}

}  // namespace unmix::kernels
#endif
