#include "bins/refinement.hpp"

#include "bins/sparse_model.hpp"
#include "bins/update_rules.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"

namespace unmix {

Eigen::MatrixXd refine_instantaneous(AudioView sources) {
  const Spectra spectra = Stft::of_seconds(0.064, sources.rate(), 2).analyse(sources);
  BinMatrices demixing = identity(spectra.rows(), spectra.bins(), spectra.rows());
  SparseModel model(/*hiss_margin=*/300);
  ProjectAllBins rule;
  demix(spectra, model, rule, /*rounds=*/5, demixing);
  return Eigen::MatrixXd::NullaryExpr(spectra.rows(), spectra.rows(),
                                      [&](Index i, Index j) { return demixing.get(static_cast<int>(i), 0, j).real(); });
}

}  // namespace unmix
