#include "conversation/diarization.hpp"

#include <bit>
#include <map>

#include "conversation/classes.hpp"
#include "core/parallel.hpp"
#include "kernels/guided.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

using Eigen::ArrayXXf;

constexpr Index window_frames = 384;
constexpr Index windows_at_once = 8;

// An angular mixture whose weights depend on the frame alone. Returns the share of each frame's bins in which each
// class has an onset.
ArrayXXf shares_in(const Observation& seen, const Classes& classes) {
  const Index frames = seen.spectra.columns();
  const Spectra white = product(classes.whiten, seen.spectra);
  // Faint points count for less, since a crowd in the background has onsets too.
  RealGrid onsets = seen.onsets();
  for (Index tile = 0; tile < onsets.tiles(); ++tile) {
    const auto power = tile_of(seen.power, 0, tile);
    tile_of(onsets, 0, tile) *= weight_of_tile(tile) * power / (power.colwise() + Cell(0.3F * power.rowwise().mean()));
  }
  ArrayXXf shares = ArrayXXf::Ones(classes.count(), frames);
  RealGrid likelihoods(classes.count(), white.bins(), frames);
  RealGrid sums(classes.count(), tile_bins, frames);
  for (Index tile = 0; tile < white.tiles(); ++tile) {
    kernels::angular_posteriors(classes.precisions.tile(tile), white.tile(tile), shares.data(), likelihoods.tile(tile),
                                sums.tile(0));
  }
  for (int round = 0; round < 4; ++round) {
    ArrayXXf priors = shares + 1e-4F;
    priors.leftCols(frames - 1) += shares.rightCols(frames - 1) / 2;
    priors.rightCols(frames - 1) += shares.leftCols(frames - 1) / 2;
    // Two microphones leave most points in doubt. This power does in four rounds what plain EM does in dozens.
    priors.rowwise() /= priors.colwise().sum().eval();
    priors = priors * priors.sqrt() + 1e-3F;
    as_array(sums) = 0;
    for (Index tile = 0; tile < white.tiles(); ++tile)
      kernels::add_posteriors(likelihoods.tile(tile), priors.data(), onsets.at(0, tile), sums.tile(0));
    for (int k = 0; k < classes.count(); ++k)
      shares.row(k) = tile_of(sums, k, 0).colwise().sum() / static_cast<float>(white.bins());
  }
  return shares;
}

// One microphone cannot tell places apart, so there the speech goes to those who spoke just before and after.
void bridge(ArrayXXf& shares, Index places, Range blind) {
  constexpr Index context = 16;
  const Index before = std::min(context, blind.first);
  const Index after = std::min(context, shares.cols() - blind.end());
  Eigen::ArrayXf around = shares.middleCols(blind.first - before, before).rowwise().sum() +
                          shares.middleCols(blind.end(), after).rowwise().sum();
  around[0] += 1e-3F;
  around.tail(around.size() - places) = 0;
  for (Index t = blind.first; t < blind.end(); ++t) shares.col(t) = around / around.sum() * shares.col(t).sum();
}

}  // namespace

std::vector<Range> Diarization::alone(Index place, const Array& array) const {
  constexpr Index lead = 2;
  constexpr Index echo = 6;
  constexpr Index shortest = 12;
  Flags flags = Flags::Constant(1, active.cols(), false);
  const auto mark = [&](Index row, bool to) {
    for (const Range& run : runs_of(active.row(row))) {
      const Index first = std::max<Index>(0, run.first - lead);
      flags.middleCols(first, std::min(flags.cols(), run.end() + echo) - first) = to;
    }
  };
  mark(place, true);
  for (Index other = 0; other < active.rows(); ++other) {
    if (other != place) mark(other, false);
  }
  const std::vector<MicrophoneSet> untrusted = array.untrusted({0, flags.cols()});
  for (Index t = 0; t < flags.cols(); ++t) flags(t) = flags(t) && untrusted[t] == 0;
  std::vector<Range> runs = runs_of(flags);
  std::erase_if(runs, [](Range run) { return run.count < shortest; });
  return runs;
}

Diarization diarize(const Array& array, const Conversation& conversation, const Progress& progress) {
  const Index frames = array.frames();
  const Index places = std::ssize(conversation.places);
  const Classes whole(conversation, 0);
  ArrayXXf shares(whole.count(), frames);
  ArrayXXf energy = ArrayXXf::Zero(1, frames);
  Flags blind(1, frames);
  const Index windows = ceil_div(frames, window_frames);
  const auto listen = [&](Index window) {
    const Index first = frames * window / windows;
    const Observation seen(array, {first, frames * (window + 1) / windows - first}, array.framing.speech_bins());
    std::map<MicrophoneSet, ArrayXXf> by_faults;
    for (Index t = 0; t < std::ssize(seen.untrusted); ++t) {
      const MicrophoneSet untrusted = array.left_out(seen.untrusted[t]);
      blind(first + t) = array.size() - std::popcount(untrusted) == 1;
      if (!by_faults.contains(untrusted))
        by_faults[untrusted] = untrusted == 0 ? shares_in(seen, whole) : shares_in(seen, {conversation, untrusted});
      shares.col(first + t) = by_faults[untrusted].col(t);
      for (Index tile = 0; tile < seen.spectra.tiles(); ++tile)
        energy(first + t) +=
            tile_of(seen.spectra, std::countr_one(untrusted), tile).middleCols<2>(2 * t).square().sum();
    }
  };
  for (Index first = 0; first < windows; first += windows_at_once) {
    if (progress) progress("following turns", static_cast<double>(first) / static_cast<double>(windows));
    parallel_for(std::min(windows_at_once, windows - first), [&](Index i) { listen(first + i); });
  }
  for (const Range& run : runs_of(blind)) bridge(shares, places, run);

  Diarization found{find_turns(shares, places, array.size()), {}};
  found.energy = (shares.topRows(places) + 1e-6F) * found.active.cast<float>();
  found.energy.rowwise() *= (energy.row(0) / (found.energy.colwise().sum() + 1e-20F)).eval();
  found.energy_between_turns = (energy.row(0) * (!found.active.colwise().any()).cast<float>()).cast<double>().sum();
  return found;
}

}  // namespace unmix
