#include <algorithm>
#include <cmath>

#include "core/as_vector.hpp"
#include "diagnosis/faults.hpp"
#include "diagnosis/frame_spectra.hpp"

namespace unmix {
namespace {

/// The geometric mean over the arithmetic one: near 1 for equal powers, and near 0 if a few stand out.
double flatness(const Eigen::ArrayXd& powers) { return std::exp((powers / powers.mean() + 1e-12).log().mean()); }

/// Whether most of those blocks hold low noise, with neither the pitch of a bass nor the beat of a drum.
bool sounds_like_wind(const Recording& recording, const Blocks& blocks, int channel, const Marks& marks) {
  FrameSpectra spectra(0.256, recording.rate());
  const std::vector<Index> heard = some_of(marks, 32);
  const auto windy = std::ranges::count_if(heard, [&](Index block) {
    const Audio audio =
        recording.excerpt(block * blocks.frames + (blocks.frames - spectra.frames()) / 2, spectra.frames());
    const Eigen::ArrayXd spectrum = spectra.of(audio[channel]).abs2();
    const Eigen::ArrayXd low = spectrum(Eigen::seq(spectra.bin_of(24), spectra.bin_of(72)));
    Eigen::ArrayXd samples = as_vector(audio[channel]).cast<double>();
    samples = (samples - samples.mean()).square();
    return flatness(low) > 0.25 && flatness(samples.reshaped(Eigen::AutoSize, 8).colwise().mean()) > 0.5;
  });
  return 3 * windy > 2 * std::ssize(heard);
}

}  // namespace

std::vector<Fault> find_wind(const Recording& recording, const Blocks& blocks, const std::vector<int>& channels) {
  const Index reach = blocks.count_in(0.15);
  // Rumble is compared between channels relative to their power where they have little of it.
  Eigen::ArrayXXd rumbles = Eigen::ArrayXXd::Zero(blocks.count(), recording.channels());
  Eigen::ArrayXX<bool> rumbling(blocks.count(), recording.channels());
  for (const int c : channels) {
    const Track rumble = moving_mean(blocks.rumble.col(c), reach);
    const Track power = moving_mean(blocks.power.col(c), reach);
    rumbling.col(c) = rumble > windy_rumble * power;
    const double calm = quantile(power, !rumbling.col(c), 0.75);
    if (calm > 0) rumbles.col(c) = rumble / calm;
  }

  std::vector<Fault> faults;
  for (const int c : channels) {
    if (!(rumbling.col(c) && rumbles.col(c) > 0.1).any()) continue;
    // Against the calmest other channel, since a gust may reach several.
    Track calmest = Track::Constant(blocks.count(), 1e300);
    for (const int other : channels) {
      if (other != c) calmest = calmest.min(rumbles.col(other));
    }
    const Marks blowing = rumbling.col(c) && rumbles.col(c) > (10 * calmest).max(0.01);
    const Marks strong = blowing && rumbles.col(c) > 0.1;
    // Without calm stretches there is nothing better to learn from.
    if (!strong.any() || 4 * blowing.count() > 3 * blocks.count()) continue;
    // Smoothing spreads a thump over its quiet neighbours, which are not what is to be judged.
    const Marks present = 4 * blocks.rumble.col(c) > moving_mean(blocks.rumble.col(c), reach);
    if (!sounds_like_wind(recording, blocks, c, strong && present)) continue;
    const Marks stirring = rumbles.col(c) > 1.5 * calmest;
    for (const Range& gust : runs_of(blowing, reach)) {
      faults.push_back(blocks.fault(c, grown(gust, stirring, 2 * reach), Fault::Kind::wind));
    }
  }
  return faults;
}

}  // namespace unmix
