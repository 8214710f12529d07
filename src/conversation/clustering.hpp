#pragma once

#include "conversation/signatures.hpp"
#include "unmix/options.hpp"
#include "voice/voiceprint.hpp"

namespace unmix {

/// Blocks whose sound comes from one place.
struct Cluster {
  Eigen::VectorXf sum;        ///< Of their signatures.
  std::vector<Index> blocks;  ///< In order.
  double weakest_link = 1;    ///< The lowest `likeness` at which two large parts of it were joined.
  Voiceprint voice{};         ///< Of its largest part, once that has been listened to.
  bool may_be_two = false;    ///< Whether its halves seem to be two people, but not surely enough to part them.
  int family = 0;             ///< Above 0, it was parted from the others with this number.

  /// The squared length of the true signature: near 1 for one still source, and near 0 for sound from all round.
  double coherence() const;
  /// The stretches that it holds without a break of more than a block.
  std::vector<Range> runs() const;
  Index longest_run() const;
};

/// The cosine between two clusters' true signatures, as if there were no scatter among their blocks. If both have a
/// voiceprint, it moves the result up or down a little.
double likeness(const Cluster& a, const Cluster& b);

inline bool were_split(const Cluster& a, const Cluster& b) { return a.family != 0 && a.family == b.family; }

/// Scans the recording a minute at a time. One place may still be in several of these clusters.
std::vector<Cluster> scan_for_places(const Array& array, const BinMatrices& room, const Progress& progress);

/// Joins the most alike until no two are more alike than `least`.
void join_alike(std::vector<Cluster>& clusters, double least);

}  // namespace unmix
