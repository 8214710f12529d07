#include "bins/arrival.hpp"

#include <numbers>

#include "core/parallel.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/fft.hpp"

namespace unmix {

BinMatrices relative_phases(const BinMatrices& steering) {
  BinMatrices phases(steering.rows(), steering.bins(), steering.columns() - 1, 0);
  parallel_for(steering.rows(), [&](Index index) {
    const int k = static_cast<int>(index);
    for (Index bin = 0; bin < steering.bins(); ++bin) {
      for (Index m = 0; m < phases.columns(); ++m) {
        const std::complex<float> ratio = steering.get(k, bin, m + 1) * std::conj(steering.get(k, bin, 0));
        phases.set(k, bin, m, ratio / std::sqrt(std::norm(ratio) + 1e-30F));
      }
    }
  });
  return phases;
}

BinMatrices direct_paths(const BinMatrices& phases) {
  constexpr Index steps_per_sample = 4;
  BinMatrices paths(phases.rows(), phases.bins(), phases.columns(), 0);
  parallel_for(phases.rows() * phases.columns(), [&](Index pair) {
    const int k = static_cast<int>(pair / phases.columns());
    const Index m = pair % phases.columns();
    Fft fft(steps_per_sample * 2 * (phases.bins() - 1));
    for (Index bin = 0; bin < fft.bins(); ++bin) fft.spectrum()[bin] = bin < phases.bins() ? phases.get(k, bin, m) : 0;
    fft.inverse();
    // By magnitude, for a microphone may be wired the other way round.
    const float* peak = std::ranges::max_element(fft.samples(), fft.samples() + fft.size(), {}, square<float>);
    const double turns = static_cast<double>(peak - fft.samples()) / static_cast<double>(fft.size());
    const std::complex<double> step = std::polar(1.0, -2 * std::numbers::pi * turns);
    std::complex<double> value = *peak / static_cast<double>(2 * phases.bins());
    for (Index bin = 0; bin < phases.bins(); ++bin, value *= step) paths.set(k, bin, m, std::complex<float>(value));
  });
  return paths;
}

}  // namespace unmix
