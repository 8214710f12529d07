#include <algorithm>

#include "diagnosis/faults.hpp"
#include "diagnosis/frame_spectra.hpp"

namespace unmix {
namespace {

/// Powers relative to a channel's loud one.
constexpr double surely_dead = 1e-5;
constexpr double sounding = 0.03;

/// The blocks in which a channel has nothing, or no more than at its quietest.
Marks dead_blocks(const Blocks& blocks, int channel, double loud) {
  const Track power = blocks.power.col(channel);
  const Track slow = smoothed(power, blocks.lasting(0.1));
  const double floor = quantile(slow, smoothed((power == 0).cast<double>(), blocks.lasting(0.1)) == 0, 0);
  return power <= std::max(4 * floor, surely_dead * loud);
}

/// Whether the phase between two channels is steadier in those blocks than chance would leave it.
bool share_sound(const Recording& recording, const Blocks& blocks, int a, int b, const Marks& marks) {
  FrameSpectra spectra(0.064, recording.rate());
  const auto band = Eigen::seq(spectra.bin_of(150), spectra.bin_of(3000));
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
  return sum(band).abs2().mean() > count * (1.5 + 0.02 * count);
}

struct Suspect {
  int channel = 0;
  double loud = 0;
  Marks dead;
  std::vector<Run> runs;  ///< Of dead blocks, and not yet shown to be dropouts.
};

/// Takes from the suspect the runs in which it misses what `witness` hears.
std::vector<Run> missed_runs(const Recording& recording, const Blocks& blocks, Suspect& suspect, int witness,
                             double witness_loud) {
  const Track own = blocks.power.col(suspect.channel) / suspect.loud;
  const Track other = blocks.power.col(witness) / witness_loud;
  Marks sounds = other > sounding;
  // A sound needs time to arrive.
  if (blocks.lasting(0.04) > 0)
    sounds.tail(sounds.size() - 1) = other.tail(sounds.size() - 1).min(other.head(sounds.size() - 1)) > sounding;
  const Marks heard = sounds && !suspect.dead && own < 2 * other;
  const double least_ratio = quantile(own / other, heard, 0.1);
  const Marks missed = sounds && 30 * own < least_ratio * other;
  const auto is_constant = [&](Run run) { return (run.of(own) == 0).any(); };
  const auto misses = [&](Run run) { return run.of(missed).count() > (is_constant(run) ? 0 : blocks.lasting(0.1)); };

  // A noise gate shuts again and again, and lets little of the others through in between.
  const auto closures = std::ranges::count_if(
      suspect.runs, [&](Run run) { return misses(run) || (run.of(own) == 0 && run.of(other) > 1e-3).any(); });
  std::vector<Run> found;
  if (blocks.seconds(heard.count()) < 0.5 + static_cast<double>(closures)) return found;
  std::ranges::copy_if(suspect.runs, std::back_inserter(found), misses);
  if (found.empty() || !share_sound(recording, blocks, suspect.channel, witness, heard)) return {};
  std::erase_if(suspect.runs, misses);
  return found;
}

}  // namespace

std::vector<Fault> find_dropouts(const Recording& recording, const Blocks& blocks, const std::vector<int>& channels) {
  Eigen::ArrayXd loud = Eigen::ArrayXd::Zero(recording.channels());
  Track loudest = Track::Zero(blocks.count());
  for (const int c : channels) {
    loud[c] = blocks.loud(c);
    if (loud[c] > 0) loudest = loudest.max(blocks.power.col(c) / loud[c]);
  }
  std::vector<Fault> faults;
  for (const int c : channels) {
    Suspect suspect{c, loud[c], dead_blocks(blocks, c, loud[c]), {}};
    if (!(suspect.dead && loudest > sounding && 30 * blocks.power.col(c) < loudest * loud[c]).any()) continue;
    suspect.runs = runs_of(suspect.dead);
    for (const int witness : channels) {
      if (witness == c || loud[witness] == 0) continue;
      for (const Run run : missed_runs(recording, blocks, suspect, witness, loud[witness])) {
        faults.push_back(blocks.fault(c, run, Fault::Kind::dropout));
      }
    }
  }
  return faults;
}

}  // namespace unmix
