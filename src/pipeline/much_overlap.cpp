#include "pipeline/much_overlap.hpp"

#include "core/as_vector.hpp"
#include "core/parallel.hpp"
#include "core/statistics.hpp"
#include "model/stages.hpp"
#include "pipeline/learn_simultaneous.hpp"

namespace unmix {
namespace {

// Past both of these, filters gained more in nearly all scenes of `make_conversations.py --overlapping`.
constexpr double least_overlap_share = 0.15;
constexpr double least_cancellation_db = 16;

// The share of the speech in which several talk.
double overlap_share(const Timeline& turns) {
  Index speech = 1;
  Index overlap = 0;
  for (const Segment& segment : turns) {
    if (!segment.active.empty()) speech += segment.end - segment.first;
    if (segment.active.size() > 1) overlap += segment.end - segment.first;
  }
  return static_cast<double>(overlap) / static_cast<double>(speech);
}

// Half seconds from all over the recording in which the talker speaks alone, once the other's echo has died down.
std::vector<Range> solo_stretches(int talker, const Timeline& turns, int rate) {
  constexpr std::size_t most = 12;
  const Index length = rate / 2;
  std::vector<Range> all;
  for (const Segment& segment : turns) {
    if (segment.active.size() != 1 || segment.active[0].source != talker || !segment.untrusted.empty()) continue;
    for (Index first = segment.first + rate / 4; first + length <= segment.end; first += length)
      all.push_back({first, length});
  }
  std::vector<Range> chosen(std::min(most, all.size()));
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = all[i * all.size() / chosen.size()];
  return chosen;
}

// How far each talker's output is above the other while they speak alone, in the mean over the two.
double cancellation_db(const Model::Parts& filters, const Recording& recording, const Timeline& turns) {
  const SharedRecording outputs = separated(recording, filters);
  const auto lead_of_first_output_db = [&](int talker) {
    const std::vector<Range> solos = solo_stretches(talker, turns, filters.rate);
    std::vector<double> leads(solos.size());
    parallel_for(std::ssize(solos), [&](Index i) {
      const Audio heard = outputs->excerpt(solos[i].first, solos[i].count);
      leads[i] = decibels((as_vector(heard[0]).squaredNorm() + 1e-30) /
                          (as_vector(heard[filters.channels_per_source]).squaredNorm() + 1e-30));
    });
    return median(leads);
  };
  const double first = lead_of_first_output_db(0);
  const double second = lead_of_first_output_db(1);
  return first * second < 0 ? std::abs(first - second) / 2 : 0;
}

}  // namespace

std::optional<LearnedParts> filters_for_much_overlap(const LearnedParts& conversation, const Recording& recording,
                                                     const Diagnosis& diagnosis, const Excerpt& excerpt,
                                                     bool is_partial, Options options) {
  const Timeline& turns = conversation.summary.timeline;
  const Conversation& room = *conversation.parts.conversation;
  // Filters would let a machine through between the turns.
  const bool is_pair_alone =
      conversation.parts.sources == 2 && room.places.size() == 2 && room.background.others.empty();
  if (!is_pair_alone || overlap_share(turns) < least_overlap_share) return {};
  options.sources = 2;
  LearnedParts filters = learn_simultaneous(recording, diagnosis, excerpt, is_partial, options);
  if (filters.parts.filter_banks.size() > 1 || filters.summary.assessment.verdict == Verdict::failed ||
      cancellation_db(filters.parts, recording, turns) < least_cancellation_db)
    return {};
  filters.summary.assessment = conversation.summary.assessment;
  filters.summary.is_conversation = true;
  return filters;
}

}  // namespace unmix
