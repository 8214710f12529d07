#pragma once

#include "tracks/level_probes.hpp"

namespace unmix {

/// Which channels are *owners*: those with a source of their own. Every test is of ratios in which the channels' gains
/// cancel.
class TrackOwners {
 public:
  /// `probes` is borrowed. Less is asked of an owner if the channels are `known_as_tracks`.
  TrackOwners(const LevelProbes& probes, bool known_as_tracks);

  /// In their order.
  const std::vector<int>& all() const { return owners_; }
  bool has(int channel) const { return std::ranges::count(owners_, channel) > 0; }

  /// The share of the power of `from` that `to` has, when that is all that it has.
  double bleed(int from, int to) const;
  /// The time that the source of one owner takes to another, in seconds. Not a number if it is not heard there.
  double delay(int from, int to) const { return delays_(from, to); }
  /// By how many decibels the ratio of two channels swings: the leads of their two sources together.
  double isolation_db(int a, int b) const;
  /// Whether a channel is the other half of an owner's stereo pair.
  bool is_twin(int channel, int owner) const;
  /// The probes in which an owner's source is well ahead of the others, in order of time.
  std::vector<Index> leading(int owner) const;

 private:
  double even_share(int from, int to) const;
  double isolation_db(int measure, int a, int b) const;
  float excess(int measure, int channel, Index probe) const;
  double excess_db(int channel) const;
  void drop_copies(double least_db);
  void measure_delays();
  void join_coincident_pairs();

  const LevelProbes& probes_;
  std::array<Eigen::ArrayXXd, LevelProbes::measures> bleeds_;  // From the row's channel to the column's.
  Eigen::ArrayXXd delays_;                                     // The same.
  std::vector<int> owners_;
  std::vector<std::pair<int, int>> twins_;
};

}  // namespace unmix
