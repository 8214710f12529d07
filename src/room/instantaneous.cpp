#include "room/instantaneous.hpp"

#include "room/bin_whitening.hpp"
#include "room/sparse_model.hpp"
#include "room/update_rules.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"

namespace unmix {
namespace {

constexpr double frame_seconds = 0.064;

// Each bin whitened by a real matrix, which magnifies the small differences between neighbouring microphones.
Spectra whiten_by_real_matrices(const Spectra& spectra, BinMatrices covariances) {
  for (Index at = tile_bins; at < std::ssize(covariances.values()); at += kernels::complex_cell) {
    std::fill_n(&covariances.values()[at], tile_bins, 0.0F);
  }
  return product(principal_components(covariances, 2).whiten, spectra);
}

}  // namespace

// A real matrix leaves the cross-spectra real, but for chance. Chance differs between two halves of the frames, while a
// delay shows in both; so the product of the halves' imaginary parts is near zero only if there is no delay.
bool has_delays(AudioView audio) {
  if (audio.channels() < 2) return false;
  const Spectra spectra =
      Stft::lasting(frame_seconds, audio.rate(), 2).analyse(audio.channel(0, std::min(audio.channels(), 8)));
  const BinMatrices covariances = covariance(spectra, spectra);
  const Spectra white = whiten_by_real_matrices(spectra, covariances);
  const Index run = std::clamp<Index>(white.columns() / 8, 2, 8);
  double agreement = 0;
  double total = 0;
  for (Index bin = 1; bin < white.bins(); ++bin) {
    Eigen::Array2f imaginary = Eigen::Array2f::Zero();
    Eigen::Array2f counts = Eigen::Array2f::Constant(1e-3F);
    for (Index frame = 0; frame < white.columns(); ++frame) {
      if (frame % run == 0) continue;  // It overlaps the other half.
      const std::complex<float> a = white.get(0, bin, frame);
      const std::complex<float> b = white.get(1, bin, frame);
      const float weight = 1 / (std::norm(a) + std::norm(b) + 4);
      imaginary[frame / run % 2] += 2 * weight * (a.imag() * b.real() - a.real() * b.imag());
      counts[frame / run % 2] += weight * (std::norm(a) + std::norm(b));
    }
    // Loud bins count more, but not so much that a few held notes decide.
    const double say = std::pow(covariances.get(0, bin, 0).real(), 0.25);
    agreement += say * (imaginary / counts).prod();
    total += say;
  }
  return agreement > total * (0.004 + 0.6 / static_cast<double>(white.columns()));
}

Eigen::MatrixXd refine_instantaneous(AudioView sources) {
  const Spectra spectra = Stft::lasting(frame_seconds, sources.rate(), 2).analyse(sources);
  BinMatrices demixing = identity(spectra.rows(), spectra.bins(), spectra.rows());
  SparseModel model;
  ProjectAllBins rule;
  demix(spectra, model, rule, /*rounds=*/5, demixing);
  return Eigen::MatrixXd::NullaryExpr(spectra.rows(), spectra.rows(),
                                      [&](Index i, Index j) { return demixing.get(static_cast<int>(i), 0, j).real(); });
}

}  // namespace unmix
