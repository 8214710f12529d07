#include "room/initialisation.hpp"

#include "bins/low_rank_model.hpp"
#include "bins/permutation.hpp"
#include "bins/spherical_model.hpp"
#include "bins/update_rules.hpp"
#include "bins/whitening.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

float norm_of_row(const BinMatrices& matrices, int row, Index bin) {
  float sum = 1e-30F;
  for (Index column = 0; column < matrices.columns(); ++column) sum += std::norm(matrices.get(row, bin, column));
  return std::sqrt(sum);
}

class Stages {
 public:
  Stages(const Spectra& spectra, int sources)
      : whitening_(principal_components(covariance(spectra, spectra), sources)),
        white_(product(whitening_.whiten, spectra)),
        demixing_(identity(sources, white_.bins(), sources)) {}

  void spherical(Prior prior, int rounds) {
    SphericalModel model(prior, white_.rows());
    demix(white_, model, rule_, rounds, demixing_);
    align();
  }

  void low_rank(int bases, int rounds, Random& random) {
    LowRankModel model({white_.rows(), bases, false}, white_, random);
    // Random bases would undo what the matrices have learned.
    const RealGrid power = output_power(demixing_, white_);
    for (int round = 0; round < 5; ++round) model.fit(power);
    demix(white_, model, rule_, rounds, demixing_);
    align();
  }

  BinSeparation result() const { return {product(demixing_, whitening_.whiten), mixing()}; }

 private:
  BinMatrices mixing() const { return product(whitening_.colour, inverse(demixing_)); }

  void set_demixing(const BinMatrices& rows) {
    demixing_ = rows;
    scale_rows(demixing_, [&](int k, Index bin) { return 1 / norm_of_row(rows, k, bin); });
  }

  void align() {
    const BinMatrices steering = adjoint(mixing());
    BinMatrices images = demixing_;
    scale_rows(images, [&](int k, Index bin) { return norm_of_row(steering, k, bin); });
    set_demixing(reordered(demixing_, align_bins(output_power(images, white_), steering)));
  }

  BinWhitening whitening_;
  Spectra white_;
  BinMatrices demixing_;
  ProjectEachBin rule_;
};

}  // namespace

Eigen::MatrixXd BinSeparation::powers() const {
  return Eigen::MatrixXd::NullaryExpr(mixing.columns(), mixing.rows(), [&](Index k, Index m) {
    double sum = 0;
    for (Index bin = 0; bin < mixing.bins(); ++bin) sum += std::norm(mixing.get(static_cast<int>(m), bin, k));
    return sum / static_cast<double>(mixing.bins());
  });
}

Stft start_frames(AudioView audio, double seconds) {
  constexpr double fewest_frames = 20;  // End to end.
  return Stft::of_seconds(std::min(seconds, audio.seconds() / fewest_frames), audio.rate());
}

BinSeparation initial_separation(const Spectra& spectra, int sources, Random& random, bool is_short) {
  Stages stages(spectra, sources);
  if (sources == 1) return stages.result();
  stages.spherical(Prior::laplace, /*rounds=*/20);
  stages.low_rank(/*bases=*/is_short ? 4 : 2, /*rounds=*/12, random);
  if (!is_short) stages.low_rank(/*bases=*/12, /*rounds=*/15, random);
  return stages.result();
}

}  // namespace unmix
