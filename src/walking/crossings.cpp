#include "walking/crossings.hpp"

#include <array>
#include <numeric>

#include "voice/voiceprint.hpp"
#include "walking/walkers.hpp"

namespace unmix {
namespace {

// In short frames.
constexpr Index stride = 4;
constexpr Index pause = 64;
constexpr Index enough_to_compare = 250;
constexpr Index enough_to_know = 625;

// Log odds, by the voices, that two talkers kept to their paths. The tracker is more often right than not.
constexpr double log_odds_to_swap = -3;
constexpr double log_odds_to_be_sure = 10;  // Either way.

constexpr float beside = 0.35F;  // Spans

struct Meeting {
  int a = 0;
  int b = 0;
  Index first = 0;
  Index end = 0;
  Index nearest = 0;

  bool involves(const Meeting& other) const { return a == other.a || a == other.b || b == other.a || b == other.b; }
};

float spans_apart(const Paths& paths, int a, int b, Index frame, int microphones) {
  const auto at = static_cast<double>(frame);
  return std::sqrt(mean_square(paths.talkers[a].at(at) - paths.talkers[b].at(at), microphones)) / paths.span;
}

// In the order of their ends.
std::vector<Meeting> meetings_of(const Paths& paths, const Array& array) {
  std::vector<Meeting> crossings;
  for (int b = 1; b < std::ssize(paths.talkers); ++b) {
    for (int a = 0; a < b; ++a) {
      const auto apart = [&](Index t) { return spans_apart(paths, a, b, t, array.size()); };
      const auto pauses = [&](int k, Index t) { return paths.talkers[k].within(t - pause / 2, t + pause / 2).empty(); };
      const std::size_t before = crossings.size();
      for (Index t = 0; t < array.frames(); t += stride) {
        if (apart(t) > beside && !(pauses(a, t) && pauses(b, t))) continue;
        if (crossings.size() == before || crossings.back().end + pause / 2 < t) crossings.push_back({a, b, t, t, t});
        crossings.back().end = t + stride;
        if (apart(t) < apart(crossings.back().nearest)) crossings.back().nearest = t;
      }
    }
  }
  std::ranges::stable_sort(crossings, {}, &Meeting::end);
  return crossings;
}

// The frames around a meeting in which neither talker meets anyone else.
std::pair<Index, Index> clear_around(const Meeting& meeting, const std::vector<Meeting>& all, Index frames) {
  Index first = std::max<Index>(0, meeting.first - enough_to_compare);
  Index end = std::min(frames, meeting.end + enough_to_compare);
  for (const Meeting& other : all) {
    if (!other.involves(meeting)) continue;
    if (other.end <= meeting.first) first = std::max(first, other.end);
    if (other.first >= meeting.end) end = std::min(end, other.first);
  }
  return {first, end};
}

using Speech = std::vector<float>;

// What each path's talker says in some frames. Away from its measurements, an output holds only the others.
std::vector<Speech> speech_in(const Walkers& voices, const Paths& paths, Index first, Index end, Index hop) {
  std::vector<Speech> speech(paths.talkers.size());
  if (first >= end) return speech;
  const Audio audio = voices.excerpt(first * hop, (end - first) * hop);
  for (int k = 0; k < audio.channels(); ++k) {
    for (Index t = first; t < end; ++t) {
      if (paths.talkers[k].within(t - stride, t + stride + 1).empty()) continue;
      std::ranges::copy(audio[k].subspan((t - first) * hop, hop), std::back_inserter(speech[k]));
    }
  }
  return speech;
}

void exchange_from(Index frame, Path& a, Path& b) {
  const auto take_rest = [&](Path& path) {
    const auto from = std::ranges::lower_bound(path.points, frame, {}, &DelayMeasurement::frame);
    std::vector<DelayMeasurement> rest(from, path.points.end());
    path.points.erase(from, path.points.end());
    return rest;
  };
  const std::vector<DelayMeasurement> rest_of_a = take_rest(a);
  std::ranges::copy(take_rest(b), std::back_inserter(a.points));
  std::ranges::copy(rest_of_a, std::back_inserter(b.points));
}

float share_beside_others(const Paths& paths, int microphones) {
  float most = 0;
  for (int a = 0; a < std::ssize(paths.talkers); ++a) {
    const auto count = std::ranges::count_if(paths.talkers[a].points, [&](const DelayMeasurement& point) {
      for (int b = 0; b < std::ssize(paths.talkers); ++b) {
        if (b != a && spans_apart(paths, a, b, point.frame, microphones) < beside) return true;
      }
      return false;
    });
    most = std::max(most, static_cast<float>(count) / static_cast<float>(paths.talkers[a].points.size() + 1));
  }
  return most;
}

}  // namespace

Crossings resolve_crossings(const Array& array, Paths& paths) {
  const std::vector<Meeting> crossings = meetings_of(paths, array);
  Crossings left{false, share_beside_others(paths, array.size())};
  if (crossings.empty()) return left;
  const Paths found = paths;
  const Walkers voices(array, found, 1);
  const Index hop = array.framing.short_frames().hop();
  const auto print_of = [&](const Speech& speech) {
    return voiceprint_of({speech.data(), 1, std::ssize(speech), 0, array.audio->rate()});
  };
  std::vector<int> talker_on(found.talkers.size());  // Each path as it was found.
  std::iota(talker_on.begin(), talker_on.end(), 0);
  std::vector<Speech> known(found.talkers.size());
  const auto get_to_know = [&](const Meeting& meeting, const std::vector<Speech>& speech) {
    for (const int path : {meeting.a, meeting.b}) {
      Speech& all = known[talker_on[path]];
      if (std::ssize(all) < enough_to_know * hop) all.insert(all.end(), speech[path].begin(), speech[path].end());
    }
  };
  for (const Meeting& meeting : crossings) {
    const auto [first, end] = clear_around(meeting, crossings, array.frames());
    int& a = talker_on[meeting.a];
    int& b = talker_on[meeting.b];
    if (known[a].empty() || known[b].empty()) get_to_know(meeting, speech_in(voices, found, first, meeting.first, hop));
    const std::vector<Speech> after = speech_in(voices, found, meeting.end, end, hop);
    const Index half_second = array.audio->rate() / 2;
    const bool matters = std::ssize(known[a]) + std::ssize(known[b]) > half_second &&
                         std::ssize(after[meeting.a]) + std::ssize(after[meeting.b]) > half_second;
    if (matters) {
      const std::array old{print_of(known[a]), print_of(known[b])};
      const std::array fresh{print_of(after[meeting.a]), print_of(after[meeting.b])};
      const double odds = log_odds_of_same_voice(old[0], fresh[0]) + log_odds_of_same_voice(old[1], fresh[1]) -
                          log_odds_of_same_voice(old[0], fresh[1]) - log_odds_of_same_voice(old[1], fresh[0]);
      if (std::abs(odds) < log_odds_to_be_sure) left.may_have_swapped = true;
      if (odds < log_odds_to_swap) {
        exchange_from(meeting.nearest, paths.talkers[a], paths.talkers[b]);
        std::swap(a, b);
      }
    }
    get_to_know(meeting, after);
  }
  return left;
}

}  // namespace unmix
