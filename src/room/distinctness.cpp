#include "room/distinctness.hpp"

#include "core/parallel.hpp"

namespace unmix {

using Eigen::ArrayXf;
using Eigen::ArrayXXf;

Contest::Contest(const ArrayXXf& own, const ArrayXXf& others) : backgrounds(own.cols()), dominance(own.cols()) {
  const ArrayXXf rivals = with_echo(others);
  for (Index band = 0; band < own.cols(); ++band) {
    backgrounds[band] = background(own.col(band));
    const ArrayXf clear = (own.col(band) - backgrounds[band]).max(0).square();
    const ArrayXf dominant = clear / (clear + (6 * rivals.col(band) + faint_power).square());
    dominance[band] = (dominant * own.col(band)).sum() / (own.col(band).sum() + 1e-30F);
  }
  lead = standardised(((own + faint_power) / (rivals + faint_power)).log());
  coherence = lead.rowwise().mean().square().mean();
}

Distinctness distinctness(AudioView signals) {
  const int count = signals.channels();
  const Bands bands(low_spectra(signals), signals.rate());
  Distinctness result{Eigen::ArrayXd(count), Eigen::ArrayXd(count)};
  parallel_for(count, [&](Index k) {
    const Contest contest(bands.own[k], bands.others(static_cast<int>(k)));
    result.low_dominance[k] = contest.dominance.head(low_bands).mean();
    result.coherence[k] = contest.coherence;
  });
  return result;
}

bool is_steady_noise(AudioView signal) {
  const ArrayXXf powers = band_powers(low_spectra(signal), 0, signal.rate()) + 1e-30F;
  // The variance of a band's power over its squared mean, which for noise is one over its independent bins.
  const float unsteadiness = (powers.square().colwise().mean() / powers.colwise().mean().square()).mean() - 1;
  return unsteadiness > 0.15F && unsteadiness < 0.55F;
}

}  // namespace unmix
