#include <algorithm>

#include "diagnosis/faults.hpp"
#include "diagnosis/frame_spectra.hpp"

namespace unmix {
namespace {

/// Powers relative to a channel's loud one.
constexpr double surely_dead = 5e-5;
constexpr double surely_alive = 2e-3;
constexpr double least_sound = 0.03;

/// A channel that may have dropped out.
struct Suspect {
  int channel = 0;
  Track level;              ///< Its power, relative to its loud one.
  Marks dead;               ///< Where it has nothing, or no more than at its quietest.
  std::vector<Range> runs;  ///< Of dead blocks, and not yet shown to be dropouts.
};

Marks dead_blocks(const Blocks& blocks, const Track& level) {
  const Index reach = blocks.count_in(0.1);
  const double floor = quantile(moving_mean(level, reach), moving_mean((level == 0).cast<double>(), reach) == 0, 0);
  return level <= std::clamp(4 * floor, surely_dead, surely_alive);
}

/// Where a channel has a sound that others should have too: not wind, and old enough to have reached them.
Marks sounding_blocks(const Blocks& blocks, int channel, double loud) {
  const Index reach = blocks.count_in(0.1);
  Marks sounds = blocks.power.col(channel) > least_sound * loud &&
                 moving_mean(blocks.rumble.col(channel) - windy_rumble * blocks.power.col(channel), reach) < 0;
  for (Index i = sounds.size() - 1; i > 0 && blocks.count_in(0.02) > 0; --i) sounds[i] = sounds[i] && sounds[i - 1];
  return sounds;
}

enum class Sharing { none, by_gains, with_delays };

/// Whether the phase between two channels is steadier in those blocks than chance would leave it.
Sharing sharing_of(const Recording& recording, const Blocks& blocks, int a, int b, const Marks& marks) {
  FrameSpectra spectra(0.064, recording.rate());
  Eigen::ArrayXcd sum = Eigen::ArrayXcd::Zero(spectra.bins());
  double count = 0;
  Index last = -spectra.frames();
  for (const Index block : some_of(marks, 128)) {
    if (block * blocks.frames < last + spectra.frames()) continue;
    last = block * blocks.frames;
    const Audio audio = recording.excerpt(last, spectra.frames());
    const Eigen::ArrayXcd cross = spectra.of(audio[a]) * spectra.of(audio[b]).conjugate();
    sum += cross / (cross.abs() + 1e-300);
    ++count;
  }
  const Eigen::ArrayXcd band = sum(Eigen::seq(spectra.bin_of(150), spectra.bin_of(3000)));
  const double beyond_chance = band.abs2().mean() - 1.5 * count;
  if (beyond_chance <= 0.02 * count * count) return Sharing::none;
  return band.imag().square().mean() - count / 2 > 0.02 * beyond_chance ? Sharing::with_delays : Sharing::by_gains;
}

/// The least that the channel peaks at in any second in which it is alive. A noise gate would have shut below that.
double lowest_peak(const Blocks& blocks, const Suspect& suspect) {
  const Index size = std::max<Index>(1, blocks.count_in(1));
  double lowest = 1;
  for (Range run{0, size}; run.end() <= blocks.count(); run.first += size / 4 + 1) {
    if (4 * run.of(suspect.dead).count() < size) lowest = std::min(lowest, run.of(suspect.level).maxCoeff());
  }
  return lowest;
}

/// Whether a run is more than a pause or the work of a noise gate, which come often and never cut a sound short.
/// `expected` is what the channel should have had.
bool is_accident(const Blocks& blocks, const Suspect& suspect, Range run, const Track& expected, double gate) {
  constexpr double cut_short = 0.08;
  if (run.first >= 2 && suspect.level[run.first - 2] > cut_short) return true;
  if (blocks.seconds((run.of(expected) > gate).count()) > 0.3) return true;
  const double depth = quantile(run.of(suspect.level), 0.5);
  const auto is_another = [&](Range other) {
    return other.first != run.first && other.of(suspect.level).minCoeff() <= 10 * depth;
  };
  return run.first > 0 && std::ranges::none_of(suspect.runs, is_another);
}

/// Takes from the suspect the runs in which it misses what `witness` hears.
std::vector<Range> missed_runs(const Recording& recording, const Blocks& blocks, Suspect& suspect, int witness,
                               double witness_loud) {
  const Track& own = suspect.level;
  const Track other = blocks.power.col(witness) / witness_loud;
  const Marks sounds = sounding_blocks(blocks, witness, witness_loud);
  const Marks heard = sounds && !suspect.dead && own < 2 * other;
  if (blocks.seconds(heard.count()) < 1) return {};
  const Track ratio = own / other;
  const double least_ratio = quantile(ratio, heard, 0.02);
  const Track least = sounds.select(least_ratio * other, 0);
  const auto misses = [&](Range run) {
    const bool is_constant = (run.of(own) == 0).any();
    return (run.of(least) > 10 * run.of(own)).count() > (is_constant ? 0 : blocks.count_in(0.1));
  };
  std::vector<Range> found;
  std::ranges::copy_if(suspect.runs, std::back_inserter(found), misses);
  if (found.empty() || blocks.seconds(heard.count()) < 0.25 * static_cast<double>(found.size())) return {};

  // A direct feed, such as the far end of a call, is as loud on a microphone as anything, and rests turn after turn.
  Index missed = 0;
  for (const Range& run : found) missed += run.of(sounds).count();
  if (found.size() > 1 && 3 * missed > heard.count() && quantile(ratio, heard, 0.5) > 0.15) return {};

  const Track expected = sounds.select(quantile(ratio, heard, 0.3) * other, 0);
  const double gate = lowest_peak(blocks, suspect);
  const auto accidents =
      std::ranges::count_if(found, [&](Range run) { return is_accident(blocks, suspect, run, expected, gate); });
  if (5 * accidents < std::ssize(found)) return {};
  // In a room every microphone hears every source, however faintly. A mixing desk can pan one away altogether, and
  // then the two channels have just one in common, or nearly part whenever the other is the louder.
  const Marks both = sounds && !suspect.dead;
  const bool may_be_panned = least_ratio < 0.05 || quantile(ratio, both, 0.75) < 1.02 * quantile(ratio, both, 0.25);
  const Sharing sharing = sharing_of(recording, blocks, suspect.channel, witness, heard);
  if (sharing == Sharing::none || (sharing == Sharing::by_gains && may_be_panned)) return {};
  std::erase_if(suspect.runs, misses);
  return found;
}

/// A pause next to a dropout is quiet too, but not as quiet. The blocks in which it starts and ends are kept.
Range without_pauses(Range run, const Track& level) {
  const double deepest = 10 * quantile(run.of(level), 0.25);
  while (level[run.first] > deepest && level[run.first + 1] > deepest) run = {run.first + 1, run.count - 1};
  while (level[run.end() - 1] > deepest && level[run.end() - 2] > deepest) --run.count;
  return run;
}

}  // namespace

std::vector<Fault> find_dropouts(const Recording& recording, const Blocks& blocks, const std::vector<int>& channels) {
  Eigen::ArrayXd loud = Eigen::ArrayXd::Zero(recording.channels());
  Track loudest = Track::Zero(blocks.count());
  for (const int c : channels) {
    loud[c] = blocks.loud(c) + 1e-300;
    loudest = loudest.max(blocks.power.col(c) / loud[c]);
  }
  std::vector<Fault> faults;
  for (const int c : channels) {
    Suspect suspect{c, blocks.power.col(c) / loud[c], {}, {}};
    suspect.dead = dead_blocks(blocks, suspect.level);
    if (!(suspect.dead && loudest > (10 * suspect.level).max(least_sound)).any()) continue;
    suspect.runs = runs_of(suspect.dead);
    for (const int witness : channels) {
      if (witness == c) continue;
      for (const Range run : missed_runs(recording, blocks, suspect, witness, loud[witness])) {
        faults.push_back(blocks.fault(c, without_pauses(run, suspect.level), Fault::Kind::dropout));
      }
    }
  }
  return faults;
}

}  // namespace unmix
