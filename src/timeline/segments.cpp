#include "timeline/segments.hpp"

#include <map>

namespace unmix {

Timeline segments_of(const std::vector<Turn>& turns, const std::vector<Fault>& faults, int microphones, Index frames) {
  // At each edge, by how much the count of each presence changes. A fault is one of source -1 at its channel.
  using Counts = std::map<std::pair<int, int>, int>;
  std::map<Index, Counts> edges{{0, {}}, {frames, {}}};
  const auto add = [&](std::pair<int, int> key, Index first, Index end) {
    ++edges[std::clamp<Index>(first, 0, frames)][key];
    --edges[std::clamp<Index>(end, 0, frames)][key];
  };
  for (const Turn& turn : turns) add({turn.who.source, turn.who.place}, turn.first, turn.end);
  for (const Fault& fault : faults) add({-1, fault.channel}, fault.first, fault.end);

  Timeline timeline;
  Counts counts;
  for (const auto& [frame, changes] : edges) {
    for (const auto& [key, change] : changes) counts[key] += change;
    Segment next{frame, frames, {}, {}};
    for (const auto& [key, count] : counts) {
      if (count > 0 && key.first < 0) next.untrusted.push_back(key.second);
      if (count > 0 && key.first >= 0) next.active.push_back({key.first, key.second});
    }
    if (std::ssize(next.untrusted) == microphones) next.untrusted.clear();
    const bool same =
        !timeline.empty() && timeline.back().active == next.active && timeline.back().untrusted == next.untrusted;
    if (same || frame == frames) continue;
    if (!timeline.empty()) timeline.back().end = frame;
    timeline.push_back(std::move(next));
  }
  return timeline;
}

std::vector<Turn> turns_of(const Diarization& diarization, const Conversation& conversation, Index hop) {
  std::vector<Turn> turns;
  std::map<int, int> places_so_far;
  for (Index k = 0; k < std::ssize(conversation.places); ++k) {
    const int talker = conversation.places[k].talker;
    const Presence who{talker, places_so_far[talker]++};
    for (const Range& run : runs_of(diarization.active.row(k)))
      turns.push_back({who, run.first * hop - hop / 2, run.end() * hop - hop / 2});
  }
  return turns;
}

std::vector<Span> spans_of(const Timeline& timeline, int source, int rate) {
  std::vector<Span> spans;
  Index last_end = -1;
  for (const Segment& segment : timeline) {
    if (std::ranges::count(segment.active, source, &Presence::source) == 0) continue;
    if (segment.first != last_end) spans.push_back({static_cast<double>(segment.first) / rate, 0});
    last_end = segment.end;
    spans.back().end_seconds = static_cast<double>(last_end) / rate;
  }
  return spans;
}

std::vector<Fault> faults_on(const std::vector<int>& channels, std::vector<Fault> faults, const Recording& recording) {
  std::erase_if(faults, [&](const Fault& fault) { return std::ranges::count(channels, fault.channel) == 0; });
  std::ranges::stable_sort(faults, {}, &Fault::first);
  Index left = recording.frames();
  Index counted = 0;
  for (const Fault& fault : faults) {
    left -= std::max<Index>(0, fault.end - std::max(fault.first, counted));
    counted = std::max(counted, fault.end);
  }
  const Index second = recording.rate();
  return left < std::clamp<Index>(recording.frames() / 4, second, 20 * second) ? std::vector<Fault>() : faults;
}

}  // namespace unmix
