#include "conversation/talker_assignment.hpp"

#include <numeric>

#include "conversation/covariances.hpp"
#include "core/parallel.hpp"
#include "core/statistics.hpp"

namespace unmix {
namespace {

constexpr Index floor_frames = 4 * block_frames;  // A shorter turn is a remark.

// The log odds, from their order alone, that the turns at two places are one person's. Two people who are both there
// throughout take the floor in any order, while one person is at one place for a while and then at the other.
double log_odds_of_a_move(const std::vector<Range>& here, const std::vector<Range>& there) {
  constexpr double guest = 0.02;  // The chance that one person leaves, and another comes and takes another seat.
  constexpr double move = 0.35;   // Each further change of seat is this much rarer.
  std::vector<std::pair<Index, bool>> turns;
  turns.reserve(here.size() + there.size());
  for (const Range& turn : here) turns.emplace_back(turn.first, true);
  for (const Range& turn : there) turns.emplace_back(turn.first, false);
  std::ranges::sort(turns);
  int changes = 0;
  for (std::size_t i = 1; i < turns.size(); ++i) changes += turns[i].second != turns[i - 1].second ? 1 : 0;
  const auto log_choices = [](std::size_t all, std::size_t some) {
    double sum = 0;
    for (std::size_t i = 0; i < some; ++i) sum += std::log(static_cast<double>(all - i) / static_cast<double>(i + 1));
    return sum;
  };
  const double as_one =
      std::log((1 - move) / 2) + (changes - 1) * std::log(move) - log_choices(turns.size() - 1, changes);
  const double as_two = -log_choices(turns.size(), here.size());
  return std::min(as_one - as_two, -std::log(guest));
}

// The log odds that each two places are one person's.
Eigen::MatrixXd log_odds_of_one_person(const Array& array, const std::vector<Cluster>& places,
                                       const Diarization& diarization) {
  constexpr double impossible = -20;
  const Index count = std::ssize(places);
  std::vector<std::vector<Range>> turns(count);
  for (Index k = 0; k < count; ++k) {
    turns[k] = runs_of(diarization.active.row(k));
    std::erase_if(turns[k], [](Range turn) { return turn.count < floor_frames; });
    if (turns[k].empty()) turns[k] = places[k].runs();
  }
  std::vector<Voiceprint> prints(count);
  parallel_for(count, [&](Index k) {
    const std::vector<Range> alone = diarization.alone(k, array);
    prints[k] = voiceprint_of(sampled_audio(array, alone.empty() ? turns[k] : alone, 20).channel(0));
  });
  Eigen::MatrixXd odds = Eigen::MatrixXd::Zero(count, count);
  for (Index a = 0; a < count; ++a) {
    for (Index b = 0; b < a; ++b) {
      // Nobody talks from two places at once, but the same turn may be claimed by both for a moment.
      const Index together = (diarization.active.row(a) && diarization.active.row(b)).count();
      const Index least = std::min(diarization.active.row(a).count(), diarization.active.row(b).count());
      const double order = log_odds_of_a_move(turns[a], turns[b]);
      const double voice = log_odds_of_same_voice(prints[a], prints[b]);
      // The order alone never convinces: the voices must be alike too.
      const bool ruled_out = order < -2.5 || together * 10 > least + 10 * block_frames;
      odds(a, b) = odds(b, a) =
          ruled_out ? impossible + likeness(places[a], places[b]) + voice / 30 : std::min(order + voice, 3 * voice + 1);
    }
  }
  return odds;
}

}  // namespace

TalkerAssignment assign_talkers(const Array& array, const std::vector<Cluster>& places, const Diarization& diarization,
                                int talkers) {
  constexpr double convincing = 3;   // To give two people one file is the worse mistake.
  constexpr double possible = -1.5;  // About one chance in five.
  Eigen::MatrixXd odds = log_odds_of_one_person(array, places, diarization);
  constexpr double never = -1e9;
  odds.diagonal().setConstant(never);
  std::vector<int> owners(odds.rows());
  std::iota(owners.begin(), owners.end(), 0);
  bool forced = false;
  for (Index count = odds.rows(), a = 0, b = 0; count > std::max(1, talkers); --count) {
    if (odds.maxCoeff(&a, &b) < convincing && talkers == 0 && count <= most_talkers) break;
    forced |= odds(a, b) < -convincing || (talkers == 0 && odds(a, b) < convincing);
    std::ranges::replace(owners, static_cast<int>(b), static_cast<int>(a));
    // Every place of a person must suit every other.
    const Eigen::VectorXd joined = odds.col(a).cwiseMin(odds.col(b));
    odds.col(a) = joined;
    odds.row(a) = joined;
    odds.col(b).setConstant(never);
    odds.row(b).setConstant(never);
  }
  std::vector<int> seen;
  for (int& owner : owners) {
    if (std::ranges::count(seen, owner) == 0) seen.push_back(owner);
    owner = index_of(seen, owner);
  }
  return {owners, forced, talkers == 0 && odds.maxCoeff() > possible};
}

}  // namespace unmix
