#include "tracks/owners.hpp"

#include <numeric>

#include "core/parallel.hpp"

namespace unmix {
namespace {

constexpr double own_source_db = 8;  // The excess that shows a source of a channel's own.

}  // namespace

TrackOwners::TrackOwners(const LevelProbes& probes, bool known_as_tracks)
    : probes_(probes), owners_(probes.channels()) {
  const int channels = probes.channels();
  delays_.setConstant(channels, channels, NAN);
  std::iota(owners_.begin(), owners_.end(), 0);
  for (int m = 0; m < LevelProbes::measures; ++m) {
    bleeds_[m] = Eigen::ArrayXXd::NullaryExpr(channels, channels, [&](Index from, Index to) {
      return probes.least_ratio(m, static_cast<int>(from), static_cast<int>(to));
    });
  }
  drop_copies(known_as_tracks ? own_source_db / 2 : own_source_db);
  if (owners_.size() < 2) return;
  measure_delays();
  if (!known_as_tracks) join_coincident_pairs();
}

double TrackOwners::isolation_db(int measure, int a, int b) const {
  return -decibels(bleeds_[measure](a, b)) - decibels(bleeds_[measure](b, a));
}

double TrackOwners::isolation_db(int a, int b) const { return std::max(isolation_db(0, a, b), isolation_db(1, a, b)); }

double TrackOwners::bleed(int from, int to) const {
  if (std::isinf(isolation_db(from, to))) return std::min(bleeds_[0](from, to), bleeds_[1](from, to));
  // Onsets miss the echo, so they count only where the level says much less.
  constexpr double handicap_db = 4;
  return bleeds_[isolation_db(1, from, to) > isolation_db(0, from, to) + handicap_db ? 1 : 0](from, to);
}

double TrackOwners::even_share(int from, int to) const { return std::sqrt(bleed(from, to) / bleed(to, from)); }

bool TrackOwners::is_twin(int channel, int owner) const {
  return isolation_db(channel, owner) < own_source_db || std::ranges::count(twins_, std::pair(channel, owner)) > 0;
}

// How far a channel is above the most that any owner accounts for.
float TrackOwners::excess(int measure, int channel, Index probe) const {
  double explained = 1e-30;
  for (const int other : owners_) {
    const double share = bleeds_[measure](other, channel);
    if (other == channel || std::isinf(share)) continue;
    const double power = probes_.power(measure, other)[probe];
    if (std::isnan(power)) return NAN;
    explained = std::max(explained, share * power);
  }
  return static_cast<float>(std::min(1e30, probes_.power(measure, channel)[probe] / explained));
}

double TrackOwners::excess_db(int channel) const {
  double most = -HUGE_VAL;
  for (int m = 0; m < LevelProbes::measures; ++m) {
    std::vector<float> inverses;
    for (const Index probe : probes_.loud(m, channel)) inverses.push_back(1 / excess(m, channel, probe));
    most = std::max(most, -decibels(low_end(std::move(inverses))));
  }
  return most;
}

// A boom, an idle microphone and the rest of an array have nothing that the others lack. While they count, they hide
// the true owners, so the weakest goes first. Of two that are alike, the first stays.
void TrackOwners::drop_copies(double least_db) {
  constexpr double alike_db = 1.5;
  while (owners_.size() > 1) {
    std::vector<double> excesses(owners_.size());
    parallel_for(std::ssize(owners_), [&](Index k) { excesses[k] = excess_db(owners_[k]); });
    const double bar = std::min(least_db, std::ranges::min(excesses) + alike_db);
    Index weakest = std::ssize(owners_) - 1;
    while (weakest >= 0 && excesses[weakest] > bar) --weakest;
    if (weakest < 0) return;
    owners_.erase(owners_.begin() + weakest);
  }
}

std::vector<Index> TrackOwners::leading(int owner) const {
  std::vector<std::pair<float, Index>> ranked;
  for (int m = 0; m < LevelProbes::measures; ++m) {
    for (const Index probe : probes_.loud(m, owner)) {
      if (const float lead = excess(m, owner, probe); lead > 1) ranked.emplace_back(lead, probe);
    }
  }
  std::ranges::sort(ranked, std::greater());
  std::vector<Index> probes;
  for (const auto& [lead, probe] : ranked) {
    if (probes.size() < 8 || lead > std::min(30.0F, std::sqrt(ranked[3].first))) probes.push_back(probe);
  }
  std::ranges::sort(probes);
  probes.erase(std::unique(probes.begin(), probes.end()), probes.end());
  return probes;
}

void TrackOwners::measure_delays() {
  constexpr Index most_probes = 64;
  parallel_for(std::ssize(owners_), [&](Index k) {
    const int owner = owners_[k];
    const std::vector<Index> probes = leading(owner);
    const Index count = std::min(most_probes, std::ssize(probes));
    std::vector<Index> chosen;
    for (Index i = 0; i < count; ++i) chosen.push_back(probes[i * std::ssize(probes) / count]);
    Eigen::ArrayXd shares = Eigen::ArrayXd::Zero(delays_.cols());
    for (const int other : owners_) shares[other] = other == owner ? 0 : even_share(owner, other) / 2;
    delays_.row(owner) = probes_.delays_after(owner, chosen, shares);
  });
}

// Directional microphones in one place swing as widely as close ones, but sound takes no time between them. The time
// there and back does not depend on the clocks.
void TrackOwners::join_coincident_pairs() {
  constexpr double most_round_trip_seconds = 1e-3;
  constexpr double most_isolation_db = 28;
  const std::vector<int> candidates = owners_;
  for (const int a : candidates) {
    for (const int b : candidates) {
      if (b <= a || !has(a) || !has(b)) continue;
      const double round_trip = std::abs(delays_(a, b) + delays_(b, a));
      if (round_trip < most_round_trip_seconds && isolation_db(a, b) <= most_isolation_db) {
        twins_.emplace_back(b, a);
        std::erase(owners_, b);
      }
    }
  }
}

}  // namespace unmix
