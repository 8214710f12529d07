#include "live/causal_fit.hpp"

#include "room/descent.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/response.hpp"
#include "spectral/stft.hpp"

namespace unmix {
namespace {

// On the bins of an FFT of `size`, smoothed over several so that it holds for audio yet to come. Interpolation keeps
// every matrix positive, as a window on the correlations would not.
BinMatrices density_of(AudioView audio, Index size) {
  const Spectra spectra = Stft::lasting(std::min(0.5, audio.seconds() / 8), audio.rate(), 2).analyse(audio);
  const BinMatrices coarse = covariance(spectra, spectra);
  BinMatrices fine(coarse.rows(), size / 2 + 1, coarse.columns(), 0);
  const double ratio = static_cast<double>(coarse.bins() - 1) / static_cast<double>(fine.bins() - 1);
  for (Index bin = 0; bin < fine.bins(); ++bin) {
    const double at = static_cast<double>(bin) * ratio;
    const Index below = std::min(static_cast<Index>(at), coarse.bins() - 2);
    const auto share = static_cast<float>(at - static_cast<double>(below));
    for (int i = 0; i < fine.rows(); ++i) {
      for (int j = 0; j < fine.rows(); ++j) {
        fine.set(i, bin, j, (1 - share) * coarse.get(i, below, j) + share * coarse.get(i, below + 1, j));
      }
    }
  }
  load_diagonal(fine, 1e-3F, 0);
  return fine;
}

}  // namespace

FilterBank causal_fit(const FilterBank& target, AudioView audio, Index taps, Index lead) {
  const Index size = next_fft_size(3 * taps);
  BinMatrices density = density_of(audio, size);
  const auto times = [&](const FilterBank& filters, const BinMatrices& matrices) {
    return taps_of(product(response_of(filters, size), matrices), taps, lead);
  };

  const FilterBank wanted = times(target, density);
  // A faint hiss that is to be kept out: where the audio is empty, the filters would otherwise have any gain.
  load_diagonal(density, 0, 1e-5F);
  BinMatrices steadied = density;
  load_diagonal(steadied, 1e-2F, 1e-3F);
  const BinMatrices precision = inverse(std::move(steadied));
  const auto cost = [&](const FilterBank& trial, Eigen::VectorXf& gradient) {
    gradient = as_vector(times(trial, density)) - as_vector(wanted);
    return (gradient - as_vector(wanted)).cast<double>().dot(as_vector(trial).cast<double>()) / 2;
  };
  FilterBank filters = trimmed(target, taps, lead);
  FilterBank step = filters;
  const auto precondition = [&](Eigen::VectorXf& direction) {
    as_vector(step) = direction;
    direction = as_vector(times(step, precision));
  };
  descend({cost, precondition, 15}, filters);
  return filters;
}

}  // namespace unmix
