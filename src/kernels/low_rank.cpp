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

/// Calls `use(place, value)` on each vector of floor + bases activations.
template <class Use>
HWY_INLINE void for_expansion(const float* bases, const float* activations, Size rank, Size frames, float floor,
                              const Use& use) {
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
    for (Size i = 0; i < count * vectors; ++i) use(first * tile_bins + i * width, sums[i]);
  });
}

void expand(const float* bases, const float* activations, Size rank, Size frames, float floor, float* values) {
  for_expansion(bases, activations, rank, frames, floor,
                [=](Size at, Real value) HWY_ATTR { store(value, values + at); });
}

void expand_to_ratios(const float* bases, const float* activations, Size rank, Size frames, float floor,
                      const float* power, float* inverses, float* ratios) {
  for_expansion(bases, activations, rank, frames, floor, [=](Size at, Real value) HWY_ATTR {
    const Real inverse = all(1) / value;
    store(inverse, inverses + at);
    if (power != nullptr) store(load(power + at) * inverse * inverse, ratios + at);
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
      const float* cells = values + start * tile_bins;
      for (Size bin = 0; bin < tile_bins; ++bin) {
        const Real basis = load(&transposed[bin * width]);
        for (int t = 0; t < count; ++t) sums[t] = hn::MulAdd(basis, all(cells[t * tile_bins + bin]), sums[t]);
      }
      for (int t = 0; t < count; ++t) store(sums[t], active + t * padded_rank(rank));
    });
  }
}

/// 1 / R for row `m`, at one place. The blend is a copy, which no store can change.
template <class Count>
HWY_INLINE Real inverse_at(const Blend blend, Count sources, Size m, Size at) {
  Real sum = all(blend.floor);
  for (Size n = 0; n < sources; ++n)
    sum = hn::MulAdd(all(blend.gains[m * sources + n]), load(blend.sources.row(n) + at), sum);
  return all(1) / sum;
}

/// Calls `job(sources, first, count)` on groups of the sources, with all but `first` constant if they make one group.
template <class Job>
HWY_INLINE void for_source_groups(Size sources, const Job& job) {
  constant_if_small<4>(sources, [&](auto total) HWY_ATTR {
    if constexpr (std::is_integral_v<decltype(total)>) {
      in_groups<4>(total, [&](Size first, auto count) HWY_ATTR { job(total, first, count); });
    } else {
      job(total, 0, total);
    }
  });
}

void invert_blend(const Blend& blend, MutableCells inverses) {
  constant_if_small<4>(blend.sources.rows, [=](auto sources) HWY_ATTR {
    for (Size at = 0; at < inverses.columns * tile_bins; at += width) {
      for (Size m = 0; m < inverses.rows; ++m) store(inverse_at(blend, sources, m, at), inverses.row(m) + at);
    }
  });
}

void share_ratios(const Blend& blend, Cells power, MutableCells above, MutableCells below) {
  for_source_groups(blend.sources.rows, [=](auto sources, Size first, auto count) HWY_ATTR {
    for (Size at = 0; at < power.columns * tile_bins; at += width) {
      std::array<Real, 2 * count> sums;
      sums.fill(all(0));
      for (Size m = 0; m < power.rows; ++m) {
        const Real inverse = inverse_at(blend, sources, m, at);
        const Real ratio = load(power.row(m) + at) * inverse * inverse;
        for (int n = 0; n < count; ++n) {
          const Real gain = all(blend.gains[m * sources + first + n]);
          sums[n] = hn::MulAdd(gain, ratio, sums[n]);
          sums[count + n] = hn::MulAdd(gain, inverse, sums[count + n]);
        }
      }
      for (int n = 0; n < count; ++n) {
        store(sums[n], above.row(first + n) + at);
        store(sums[count + n], below.row(first + n) + at);
      }
    }
  });
}

void sum_ratios(const Blend& blend, Cells power, float* above, float* below) {
  for_source_groups(blend.sources.rows, [=](auto sources, Size first, auto count) HWY_ATTR {
    for (Size m = 0; m < power.rows; ++m) {
      for (Size lane = 0; lane < tile_bins; lane += width) {
        std::array<Real, 2 * count> sums;
        sums.fill(all(0));
        for (Size at = lane; at < power.columns * tile_bins; at += tile_bins) {
          const Real inverse = inverse_at(blend, sources, m, at);
          const Real ratio = load(power.row(m) + at) * inverse * inverse;
          for (int n = 0; n < count; ++n) {
            const Real variance = load(blend.sources.row(first + n) + at);
            sums[n] = hn::MulAdd(variance, ratio, sums[n]);
            sums[count + n] = hn::MulAdd(variance, inverse, sums[count + n]);
          }
        }
        for (int n = 0; n < count; ++n) {
          store(sums[n], above + (m * sources + first + n) * tile_bins + lane);
          store(sums[count + n], below + (m * sources + first + n) * tile_bins + lane);
        }
      }
    }
  });
}

void invert_cells(Size cells, float* values) {
  for (Size at = 0; at < cells * tile_bins; at += width) store(all(1) / load(values + at), values + at);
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
void expand_to_ratios(const float* bases, const float* activations, std::ptrdiff_t rank, std::ptrdiff_t frames,
                      float floor, const float* power, float* inverses, float* ratios) {
  UNMIX_DISPATCH(expand_to_ratios)(bases, activations, rank, frames, floor, power, inverses, ratios);
}
void invert_blend(const Blend& blend, MutableCells inverses) { UNMIX_DISPATCH(invert_blend)(blend, inverses); }
void share_ratios(const Blend& blend, Cells power, MutableCells above, MutableCells below) {
  UNMIX_DISPATCH(share_ratios)(blend, power, above, below);
}
void sum_ratios(const Blend& blend, Cells power, float* above, float* below) {
  UNMIX_DISPATCH(sum_ratios)(blend, power, above, below);
}
void invert_cells(std::ptrdiff_t cells, float* values) { UNMIX_DISPATCH(invert_cells)(cells, values); }
void add_cells(const float* values, std::ptrdiff_t cells, float* sum) { UNMIX_DISPATCH(add_cells)(values, cells, sum); }
void inner_product(const float* a, const float* b, std::ptrdiff_t cells, float* sum) {
  UNMIX_DISPATCH(inner_product)(a, b, cells, sum);
}

}  // namespace unmix::kernels
#endif
