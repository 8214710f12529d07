#include "diagnosis/levels.hpp"

#include <cmath>

#include "core/numbers.hpp"
#include "diagnosis/frame_spectra.hpp"

namespace unmix {
namespace {

/// The blocks that hold little but the slope of an input that drifts or settles.
Marks sloping(const Blocks& blocks, int channel) {
  const auto mean = blocks.mean.col(channel);
  Marks marks(blocks.count());
  for (Index i = 0; i < blocks.count(); ++i) {
    const Index before = std::max<Index>(0, i - 1);
    const Index after = std::min(i + 1, blocks.count() - 1);
    const double rise = (mean[after] - mean[before]) / static_cast<double>(std::max<Index>(1, after - before));
    marks[i] = blocks.power(i, channel) < 4 * square(rise) / 12;
  }
  return marks;
}

}  // namespace

void correct_levels(const Blocks& blocks, const std::vector<Fault>& faults, Channels& channels) {
  constexpr double harmless_drift = 0.01;  // Of the power.
  const std::vector<int> useful = those_in(ChannelState::useful, channels);
  // Where every channel is slow, as in a sensor's log, that is the signal.
  const bool is_sound =
      std::ranges::any_of(useful, [&](int c) { return 2 * sloping(blocks, c).count() < blocks.count(); });
  for (const int c : useful) {
    const Marks trusted = blocks.trusted(c, faults);
    if (!trusted.any()) continue;
    const auto mean_of = [&](const Track& track) {
      return trusted.select(track, 0).sum() / static_cast<double>(trusted.count());
    };
    ChannelDiagnosis& channel = channels[c];
    if (!trusted.all()) channel.offset = mean_of(blocks.mean.col(c));
    const Track centred = trusted.select(blocks.mean.col(c) - channel.offset, 0);
    if (!trusted.all()) channel.rms = std::sqrt(mean_of(blocks.power.col(c) + centred.square()));

    const Index reach = blocks.count_in(0.04);
    const double slow = mean_of(moving_mean(moving_mean(centred, reach), reach).square());
    const double audible = mean_of(sloping(blocks, c).select(0, blocks.power.col(c)));
    const bool drifts = is_sound && slow > harmless_drift * audible;
    channel.drift = drifts ? std::sqrt(slow) : 0;
    if (drifts) channel.rms = std::sqrt(audible);
  }
}

namespace {

// The power of a bin has twice its squared mean for its mean square in noise, and less in hum. Notes come and go.
bool holds_notes(const Recording& recording, const Blocks& blocks, int channel, const Marks& marks) {
  FrameSpectra spectra(0.128, recording.rate());
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(spectra.bins() - spectra.bin_of(70));
  Eigen::ArrayXd squares = sums;
  double count = 0;
  for (const Index block : some_of(marks, 48)) {
    if (block * blocks.frames + spectra.frames() > recording.frames()) continue;
    const Eigen::ArrayXd powers =
        spectra.of(recording.excerpt(block * blocks.frames, spectra.frames())[channel]).abs2().tail(sums.size());
    sums += powers;
    squares += powers.square();
    ++count;
  }
  return count * (squares / (sums + 1e-300)).sum() > 2.7 * sums.sum();
}

}  // namespace

bool is_steady(const Recording& recording, const Blocks& blocks, int channel, const std::vector<Fault>& faults) {
  const Marks counts = blocks.trusted(channel, faults) && !sloping(blocks, channel);
  const Index frames = std::clamp<Index>(blocks.count() * blocks.frames / 16, 256, 4096);
  const Index size = std::max<Index>(1, frames / blocks.frames);
  double groups = 0;
  double sum = 0;
  double squares = 0;
  for (Range group{0, size}; group.end() <= blocks.count(); group.first += size) {
    const double power = group.of(blocks.power.col(channel)).mean();
    if (power == 0 || !group.of(counts).all()) continue;
    ++groups;
    sum += power;
    squares += square(power);
  }
  return groups >= 8 && squares * groups < square(sum) * 1.0625 && !holds_notes(recording, blocks, channel, counts);
}

}  // namespace unmix
