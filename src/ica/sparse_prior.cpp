#include "ica/sparse_prior.hpp"

#include <bit>
#include <numbers>

#include "core/linear_algebra.hpp"
#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "projection/tables.hpp"
#include "unmix/error.hpp"

namespace unmix {

using Eigen::ArrayXd;
using Eigen::ArrayXf;
using Eigen::MatrixXd;

Peak find_peak(int places, int stride, const std::function<double(int)>& value) {
  Peak best{0, value(0)};
  const auto consider = [&](int place) {
    if (place < 0 || place >= places) return;
    if (const double found = value(place); found > best.value) best = {place, found};
  };
  for (int place = stride; place < places; place += stride) consider(place);
  for (int reach = stride / 2; reach > 0; reach /= 2) {
    for (const int place : {best.place - reach, best.place + reach}) consider(place);
  }
  return best;
}

SparseFit::SparseFit(std::span<const float> signal) {
  // The leading bits of a positive float number bins that are half an octave wide.
  constexpr int dropped_bits = 22;
  constexpr float quietest = 1e-9F;
  ArrayXd counts = ArrayXd::Zero(1 << (32 - dropped_bits));
  ArrayXd sums = counts;
  for (const float sample : signal) {
    const auto bin = std::bit_cast<std::uint32_t>(square(sample) + quietest) >> dropped_bits;
    counts[bin] += 1;
    sums[bin] += square(sample);
  }
  counts_.resize((counts > 0).count());
  squares_.resize(counts_.size());
  for (Index bin = 0, used = 0; bin < counts.size(); ++bin) {
    if (counts[bin] == 0) continue;
    counts_[used] = counts[bin];
    squares_[used++] = sums[bin] / counts[bin];
  }
}

SparseFit::Best SparseFit::given_noise(double share) const {
  // Nearly all the time goes here, and single precision is three times as fast.
  const ArrayXf squares = squares_.cast<float>();
  const auto normal = [&](double chance, double variance) {
    return (squares * static_cast<float>(-0.5 / variance)).max(-50).exp() *
           static_cast<float>(chance / std::sqrt(variance));
  };
  const auto log_likelihood_of = [&](const ArrayXf& density) { return (counts_ * density.log().cast<double>()).sum(); };
  // While it is on, a source is Gaussian with a variance that goes as a power of an exponential variable. The first
  // power gives Laplace's law.
  const ArrayXd draws = ArrayXd::LinSpaced(12, -5.75, 2.5).exp();
  const ArrayXd chances = draws * (-draws).exp() / (draws * (-draws).exp()).sum();
  const ArrayXf outliers = 1e-4F / (1 + squares);
  // A signal that is no peakier than a Gaussian says nothing about the noise, and must not be taken for it.
  Best best{log_likelihood_of(outliers + normal(1, 1)), 1};
  for (const double power : {0.5, 1.0, 2.0}) {
    const ArrayXd variances = draws.pow(power) / (chances * draws.pow(power)).sum();
    const auto share_on = [](int step) { return std::pow(0.8, step); };
    const Peak peak = find_peak(24, 4, [&](int step) {
      const double on = share_on(step);
      ArrayXf density = outliers + normal(1 - on, share);
      for (Index k = 0; k < draws.size(); ++k) {
        density += normal(on * chances[k], share + (1 - share) * variances[k] / on);
      }
      return log_likelihood_of(density);
    });
    if (peak.value > best.log_likelihood) {
      best = {peak.value, 4 / std::numbers::pi * share_on(peak.place) * square((chances * variances.sqrt()).sum())};
    }
  }
  return best;
}

Table most_probable_sources(const Ica& ica, TableView data) {
  const Index size = ica.mixing.columns();
  if (std::ssize(ica.activity) != size) throw Error("the model needs an activity for each source");
  // The prior's own mode is always zero, so here it is replaced by exp(-a |s| - b s^2 / 2), of the same scale. The
  // sparser the source, the more of it is the first term, which sets small values to zero.
  const ArrayXd activity = as_vector(ica.activity);
  const ArrayXd laplace_share = 0.8 - 0.5 * activity.min(1);
  const ArrayXd threshold = ica.noise_variance * laplace_share * (2 / activity).sqrt();
  MatrixXd gram = as_matrix(ica.mixing).transpose() * as_matrix(ica.mixing);
  gram.diagonal().array() += ica.noise_variance * (1 - laplace_share);
  const Table heard = affine(data, ica.mean, ica.mixing.view().transposed());
  Table sources = affine(data, ica.mean, ica.unmixing);

  // Coordinate descent on |x - A s|^2 / 2 - noise_variance * log p(s), from the linear estimate.
  parallel_ranges(data.rows, 1024, [&](Index first, Index end) {
    for (Index t = first; t < end; ++t) {
      auto s = as_matrix(sources).row(t);
      double largest_change = 1;
      for (int sweep = 0; sweep < 200 && largest_change > 1e-5; ++sweep) {
        largest_change = 0;
        for (Index k = 0; k < size; ++k) {
          const double alone = heard(t, k) - s.dot(gram.col(k)) + gram(k, k) * s[k];
          const double shrunk = std::copysign(std::max(std::abs(alone) - threshold[k], 0.0), alone) / gram(k, k);
          largest_change = std::max(largest_change, std::abs(shrunk - s[k]));
          s[k] = shrunk;
        }
      }
    }
  });
  return sources;
}

}  // namespace unmix
