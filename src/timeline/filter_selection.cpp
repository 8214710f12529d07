#include "timeline/filter_selection.hpp"

#include "core/parallel.hpp"
#include "model/stages.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"

namespace unmix {
namespace {

constexpr Index most_probes = 192;
constexpr Index probe_seconds = 2;
constexpr double cost_of_a_move_db = 2;  // Summed over probes.

// A seating, and the frame from which it holds.
struct Move {
  int seating = 0;
  Index first = 0;
};

Eigen::ArrayXd mean_log_power_of(const Recording& outputs, const Model::Parts& parts, const Recording& recording,
                                 Index first, Index frames) {
  const Audio heard = recording.excerpt(first, frames);
  Audio microphones = Audio::uninitialised(parts.outputs(), frames, recording.rate());
  for (int output = 0; output < parts.outputs(); ++output)
    copy_frames(heard.channel(parts.microphones[output]), 0, microphones.channel(output));
  return mean_log_power(outputs.excerpt(first, frames), microphones);
}

// Viterbi's search through seatings by probes.
std::vector<int> cheapest_path(Eigen::ArrayXXd costs) {
  for (Index probe = 1; probe < costs.cols(); ++probe)
    costs.col(probe) += costs.col(probe - 1).min(costs.col(probe - 1).minCoeff() + cost_of_a_move_db);
  std::vector<int> path(costs.cols());
  for (Index probe = costs.cols() - 1; probe >= 0; --probe) {
    if (probe + 1 < costs.cols()) costs(path[probe + 1], probe) -= cost_of_a_move_db;
    costs.col(probe).minCoeff(&path[probe]);
  }
  return path;
}

// The frame before which one seating leaks less, and after which the other does.
Index moment_of_move(const Model::Parts& parts, const Recording& recording, int from, int to, Index first,
                     Index frames) {
  Eigen::ArrayXd lead = mean_log_power_of(*separated(recording, parts, to), parts, recording, first, frames) -
                        mean_log_power_of(*separated(recording, parts, from), parts, recording, first, frames);
  for (Index t = 1; t < lead.size(); ++t) lead[t] += lead[t - 1];
  Index best = 0;
  lead.maxCoeff(&best);
  return first + frames * best / lead.size();
}

std::vector<Move> find_seatings(const Model::Parts& parts, const Recording& recording, const Progress& progress) {
  const Index length = std::min(recording.frames(), probe_seconds * recording.rate());
  if (parts.filter_banks.size() == 1 || length == 0) return {{}};
  const Index probes = std::min(most_probes, recording.frames() / length);
  const auto centre = [&](Index probe) { return recording.frames() * (2 * probe + 1) / (2 * probes); };
  Eigen::ArrayXXd costs(parts.filter_banks.size(), probes);
  for (int seating = 0; seating < costs.rows(); ++seating) {
    if (progress) progress("following moves", static_cast<double>(seating) / static_cast<double>(costs.rows()));
    const SharedRecording outputs = separated(recording, parts, seating);
    parallel_for(probes, [&](Index probe) {
      costs(seating, probe) = mean_log_power_of(*outputs, parts, recording, centre(probe) - length / 2, length).mean();
    });
  }
  const std::vector<int> path = cheapest_path(costs);

  // The times in an older model stand on its own recording, which is one that they suit about as well as any.
  constexpr double about_as_well_db = 1;
  double loss = 0;
  for (Index probe = 0; probe < probes; ++probe) {
    const Index stored = std::ranges::upper_bound(parts.stored_moves, centre(probe)) - parts.stored_moves.begin();
    loss += (costs(stored, probe) - costs(path[probe], probe)) / static_cast<double>(probes);
  }
  if (!parts.stored_moves.empty() && parts.stored_moves.back() < recording.frames() && loss < about_as_well_db) {
    std::vector<Move> moves{{}};
    for (const Index frame : parts.stored_moves) moves.push_back({static_cast<int>(moves.size()), frame});
    return moves;
  }

  std::vector<Move> moves{{path[0], 0}};
  for (Index probe = 1; probe < probes; ++probe) {
    if (path[probe] == path[probe - 1]) continue;
    const Index first = std::max(moves.back().first + 1, centre(probe - 1) - length / 2);
    const Index frames = std::min<Index>(centre(probe) + length / 2 - first, Index{60} * recording.rate());
    moves.push_back({path[probe], moment_of_move(parts, recording, path[probe - 1], path[probe], first, frames)});
  }
  return moves;
}

}  // namespace

Eigen::ArrayXd mean_log_power(AudioView outputs, AudioView yardstick) {
  const Stft stft = Stft::of_seconds(0.064, outputs.rate(), 2);
  const Index tiles = std::min<Index>(16, stft.bins() / tile_bins);
  const BinMatrices one = identity(1, stft.bins(), 1);
  Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(stft.frames_for(outputs.frames()));
  for (int k = 0; k < outputs.channels(); ++k) {
    const RealGrid powers = output_power(one, stft.analyse(outputs.channel(k)));
    const RealGrid usual = output_power(one, stft.analyse(yardstick.channel(k)));
    for (Index tile = 0; tile < tiles; ++tile) {
      const Cell floor = 1e-4F * tile_of(usual, 0, tile).rowwise().mean() + 1e-20F;
      sum += (tile_of(powers, 0, tile).colwise() + floor).log().colwise().mean().transpose().cast<double>();
    }
  }
  return sum * 10 / std::log(10.0) / static_cast<double>(tiles * outputs.channels());
}

std::vector<Turn> select_filter_banks(const Model::Parts& parts, const Recording& recording, const Progress& progress) {
  const std::vector<Move> moves = find_seatings(parts, recording, progress);
  std::vector<Turn> turns;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const Index end = i + 1 < moves.size() ? moves[i + 1].first : recording.frames();
    for (int source = 0; source < parts.sources; ++source)
      turns.push_back({{source, moves[i].seating}, moves[i].first, end});
  }
  return turns;
}

}  // namespace unmix
