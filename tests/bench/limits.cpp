// bench_limits: how near the hot loops come to what one core can multiply, and to how fast it can read memory.
#include <fmt/format.h>

#include <cmath>

#include "core/random.hpp"
#include "kernels/bin_matrices.hpp"
#include "kernels/demixing.hpp"
#include "kernels/dense.hpp"
#include "kernels/dispatch.hpp"
#include "kernels/low_rank.hpp"
#include "kernels/moments.hpp"
#include "kernels/planar.hpp"
#include "spectral/fft.hpp"
#include "spectral/grid.hpp"
#include "stopwatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limits.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace unmix::kernels::HWY_NAMESPACE {
using namespace lanes;

constexpr Size chains = 12;  // Enough to hide the latency of an FMA.

/// Returns the operations done. The values are only there to keep the compiler from skipping them.
double only_multiply(float* values) {
  constexpr Size steps = 100'000;
  std::array<Real, chains> sums;
  for (Size i = 0; i < chains; ++i) sums[i] = load(values + i * width);
  for (Size step = 0; step < steps; ++step) {
    for (Real& sum : sums) sum = hn::MulAdd(sum, all(0.5F), all(1));
  }
  for (Size i = 0; i < chains; ++i) store(sums[i], values + i * width);
  return 2.0 * steps * chains * width;
}

void only_read(float* values, Size count) {
  std::array<Real, chains> sums;
  sums.fill(all(0));
  for (Size at = 0; at + chains * width <= count; at += chains * width) {
    for (Size i = 0; i < chains; ++i) sums[i] += load(values + at + i * width);
  }
  for (Size i = 0; i < chains; ++i) store(hn::Min(sums[i], all(1)), values + i * width);
}

}  // namespace unmix::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace unmix::kernels {
namespace {

constexpr Index far_floats = Index{1} << 27;  // Beyond any cache.
constexpr Index bins = 2049;
constexpr Index frames = 160;

/// Operations are those that the job needs, in single precision; one in double counts twice. Bytes come from memory.
struct Loop {
  std::string name;
  double operations;
  double bytes;
  std::function<void()> run;
};

template <class Values>
Values noise(Values values) {
  Random random(0);
  for (float& value : values.values()) value = static_cast<float>(random.uniform(0.5, 1));
  return values;
}

/// A loop on each tile of 10 s of spectra, given its operations for one bin and frame.
template <class Kernel>
Loop over_tiles(const std::string& name, int channels, double operations, Kernel kernel) {
  return {fmt::format("{}, {} channels", name, channels), operations * bins * frames, 0,
          [=, spectra = noise(Spectra(channels, bins, frames)), out = Spectra(channels, tile_bins, frames),
           matrices = noise(BinMatrices(channels * channels, tile_bins, channels)),
           field = noise(RealGrid(channels, tile_bins, frames))]() mutable {
            for (Index tile = 0; tile < spectra.tiles(); ++tile) {
              kernel(spectra.tile(tile), matrices.tile(0), field.tile(0), out.tile(0));
            }
          }};
}

void add_room_loops(std::vector<Loop>& loops, int m) {
  loops.push_back(over_tiles("Weighted covariances", m, 3.0 * m * m + 2.0 * m * m * m,
                             [](auto x, auto sums, auto weights, auto) { weighted_covariances(x, weights, sums); }));
  loops.push_back(over_tiles("Output power", m, 8.0 * m * m + m,
                             [m](auto x, auto w, auto power, auto) { output_power(w.some_rows(0, m), x, power); }));
  loops.push_back(over_tiles("Filtering in each bin", m, 8.0 * m * m,
                             [m](auto x, auto w, auto, auto y) { matrix_product(w.some_rows(0, m), x, y); }));
  loops.push_back(over_tiles("Correlating in each bin", m, 8.0 * m * m,
                             [m](auto x, auto sums, auto, auto) { adjoint_product(x, x, 1, sums.some_rows(0, m)); }));
}

Loop fft_loop(Index size) {
  constexpr int repeats = 16;
  const auto count = static_cast<double>(size);
  return {fmt::format("FFT and back, {} samples", size), repeats * 5 * count * std::log2(count), 0,
          [fft = Fft(size), cells = Spectra(1, size / 2 + 1, 1)]() mutable {
            std::fill_n(fft.samples(), fft.size(), 0.0F);
            for (int i = 0; i < repeats; ++i) {
              fft.forward_to(cells.at(0, 0), complex_cell);
              fft.inverse_from(cells.at(0, 0), complex_cell);
            }
          }};
}

Loop fastica_loop(const float* samples, int m) {
  constexpr Index length = 8192;
  constexpr double tanh_operations = 19;
  return {fmt::format("A pass of FastICA, {} channels", m), length * m * (4.0 * m + tanh_operations), 0,
          [=, sums = std::vector<double>(Index{m} * (m + 1))]() mutable {
            sum_contrast({samples, m, length, length + 16}, samples, samples, m, Nonlinearity::tanh,
                         {&sums[m], sums.data()});
          }};
}

std::vector<Loop> hot_loops(float* far) {
  std::vector<Loop> loops{fastica_loop(far, 2), fastica_loop(far, 16), fft_loop(1024), fft_loop(32000)};
  for (const int channels : {2, 4, 8}) add_room_loops(loops, channels);
  constexpr Index rank = 12;
  loops.push_back(over_tiles("Low-rank variances", 2, 2 * 2 * rank, [=](auto, auto, auto values, auto) {
    for (int k = 0; k < 2; ++k) expand(far, far, rank, frames, 0, values.row(k));
  }));
  constexpr Index side = product_tile_size;
  constexpr Index depth = 2048;
  loops.push_back(
      {"PCA's products", 4.0 * side * side * depth, 0, [=, out = std::vector<double>(side * side)]() mutable {
         const Factor table{far, 1, 2 * side};
         product_tile(table, {0, side}, table, {side, side}, {0, depth}, out.data(), side);
       }});
  loops.push_back({"A channel's level and peak", 0, 4.0 * far_floats, [=] { moments(far, far_floats); }});
  loops.push_back({"Unmixing 2 channels by a matrix", 0, 4.0 * far_floats, [=] {
                     const std::array<float, 6> zeros_and_swap{0, 0, 0, 1, 1, 0};
                     const Index half = far_floats / 2;
                     linear_map({far, 2, half, half}, zeros_and_swap.data(), &zeros_and_swap[2], 2, far, half);
                   }});
  return loops;
}

void print_limits() {
  const auto seconds = [](const std::function<void()>& job) { return bench::least_seconds(job, 0.2); };
  Buffer<float> far(far_floats, 0.5F);
  const auto multiply = [&] { return UNMIX_DISPATCH(only_multiply)(far.data()); };
  const double peak = multiply() / seconds(multiply);
  const double bandwidth = 4.0 * far_floats / seconds([&] { UNMIX_DISPATCH(only_read)(far.data(), far_floats); });
  fmt::print("With {} instructions, one core does {:.0f} GFLOP/s in single precision, and reads {:.0f} GB/s.\n\n",
             instruction_set_names[static_cast<int>(instruction_set())], peak / 1e9, bandwidth / 1e9);
  fmt::print("| Loop | Rate | Share of that limit |\n|---|---|---|\n");
  for (const Loop& loop : hot_loops(far.data())) {
    const bool streams = loop.bytes > 0;
    const double rate = (streams ? loop.bytes : loop.operations) / seconds(loop.run);
    fmt::print("| {} | {:.0f} {} | {:.0f}% |\n", loop.name, rate / 1e9, streams ? "GB/s" : "GFLOP/s",
               100 * rate / (streams ? bandwidth : peak));
  }
}

}  // namespace
}  // namespace unmix::kernels

int main() { unmix::kernels::print_limits(); }
#endif
