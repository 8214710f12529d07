#include "pipeline/learn_conversation.hpp"

#include "conversation/covariances.hpp"
#include "core/as_vector.hpp"
#include "core/statistics.hpp"
#include "model/stages.hpp"
#include "pipeline/conversation_verdict.hpp"
#include "pipeline/solution.hpp"
#include "room/wpe.hpp"
#include "timeline/find_timeline.hpp"
#include "timeline/microphone_array.hpp"

namespace unmix {
namespace {

constexpr double shortest_conversation_seconds = 9;
constexpr double few_turns_seconds = 20;

void put_loudest_first(ConversationAnalysis& analysis, Conversation& conversation) {
  const std::vector<Interference> talkers = interference_in(analysis, conversation);
  const std::vector<int> order = descending_order(std::ssize(talkers), [&](int k) { return talkers[k].own; });
  for (std::size_t k = 0; k < conversation.places.size(); ++k) {
    int& talker = analysis.owners.talkers[k];
    talker = conversation.places[k].talker = index_of(order, talker);
  }
}

// The recording's channel for each output.
std::vector<int> references_for(const Conversation& conversation, int talkers, const Excerpt& excerpt,
                                const Reference& reference) {
  Eigen::MatrixXd powers = Eigen::MatrixXd::Zero(talkers, excerpt.useful);
  for (const Place& place : conversation.places) {
    for (int m = 0; m < place.onsets.rows(); ++m) {
      const int row = index_of(excerpt.channels, conversation.microphones[m]);
      for (Index bin = tile_bins; bin < place.onsets.bins(); ++bin)
        powers(place.talker, row) += place.onsets.get(m, bin, m).real() * square(excerpt.levels[row]);
    }
  }
  std::vector<int> channels;
  for (const Image& image : choose_outputs(excerpt, reference, powers))
    channels.push_back(excerpt.channels[image.channel]);
  return channels;
}

// From the recording to the conversation's microphones, and then to `others` as they were recorded. With `echo`, all
// lose theirs.
FilterBank front_filters(const Conversation& conversation, const std::vector<int>& others, const Excerpt& excerpt,
                         const FilterBank& echo, int inputs) {
  std::vector<int> channels = conversation.microphones;
  std::vector<float> gains = conversation.gains;
  channels.insert(channels.end(), others.begin(), others.end());
  gains.resize(channels.size(), 1);
  if (echo.taps == 0) return selection(inputs, channels, gains);
  FilterBank filters(static_cast<int>(channels.size()), inputs, echo.taps, echo.lead);
  for (int k = 0; k < filters.outputs; ++k) {
    const int row = index_of(excerpt.channels, channels[k]);
    for (int m = 0; m < excerpt.useful; ++m) {
      const auto gain = static_cast<float>(gains[k] * excerpt.levels[row] / excerpt.levels[m]);
      as_vector(filters.filter(k, excerpt.channels[m])) = -gain * as_vector(echo.filter(row, m));
    }
    filters.filter(k, channels[k])[echo.lead] += gains[k];
  }
  return filters;
}

Summary summary_of(const ConversationAnalysis& analysis, const Model::Parts& parts, const Options& options) {
  const Conversation& conversation = *parts.conversation;
  Summary summary;
  const double hop_seconds = static_cast<double>(Framing(parts.rate).short_frames().hop()) / parts.rate;
  summary.settings = {.stages = {"clustering of places", "diarization", "guided wiener filter"},
                      .frame_seconds = 2 * hop_seconds,
                      .filter_seconds = 4 * Framing::hops_in_long_hop * hop_seconds,
                      .masked = true};
  if (parts.filter_banks[0].taps > 1)
    summary.settings.stages.insert(summary.settings.stages.end() - 1, "weighted prediction error");
  summary.assessment = assess_conversation(analysis, conversation, options);
  summary.unexplained = unexplained_share(analysis, conversation);
  const auto points =
      static_cast<double>(analysis.diarization.energy.cols() * (Framing(parts.rate).short_frames().bins() - 1));
  for (const Interference& talker : interference_in(analysis, conversation)) {
    summary.sources.push_back({parts.microphones[summary.sources.size() * parts.channels_per_source],
                               decibels(talker.own / points / square(conversation.gains[0])),
                               {}});
  }
  return summary;
}

}  // namespace

std::optional<LearnedParts> learn_conversation(const Recording& recording, const Diagnosis& diagnosis,
                                               const Excerpt& excerpt, Mixing mixing, const Options& options) {
  const bool allowed = options.method == Method::automatic && !options.linear && options.sources != 1;
  if (!allowed || excerpt.useful < 2 || recording.seconds() < shortest_conversation_seconds) return {};
  Model::Parts parts;
  parts.offsets = offsets_of(diagnosis);
  Conversation& conversation = parts.conversation.emplace(with_microphones_of(excerpt));
  const Array array = array_of(conversation, recording, parts.offsets, diagnosis.faults);
  std::optional<ConversationAnalysis> analysis = analyse_conversation(array, conversation, options);
  if (!analysis) return {};
  // A few turns hardly tell two such places apart, and filters need nobody to be heard alone.
  const bool filters_will_do =
      options.sources > 0 && options.sources <= excerpt.useful && recording.seconds() < few_turns_seconds;
  if (filters_will_do && has_places_alike(*analysis)) return {};
  put_loudest_first(*analysis, conversation);

  parts.rate = recording.rate();
  parts.sources = analysis->owners.count();
  parts.microphones = references_for(conversation, parts.sources, excerpt, options.reference);
  parts.channels_per_source = static_cast<int>(parts.microphones.size()) / parts.sources;
  parts.bridges_faults = true;
  const FilterBank echo = options.dereverb ? wpe_filters(excerpt.audio, excerpt.useful) : FilterBank();
  parts.filter_banks = {front_filters(conversation, {}, excerpt, echo, recording.channels())};
  for (Index k = 0; k < std::ssize(conversation.places); ++k) {
    if (options.progress)
      options.progress("learning", static_cast<double>(k) / static_cast<double>(conversation.places.size()));
    Place& place = conversation.places[k];
    const auto outputs = parts.microphones.begin() + Index{place.talker} * parts.channels_per_source;
    const FilterBank filters = front_filters(conversation, {outputs, outputs + parts.channels_per_source}, excerpt,
                                             echo, recording.channels());
    const std::vector<Range> alone = analysis->diarization.alone(k, array);
    learn_paths(*filtered(recording, parts.offsets, filters), array.size(),
                alone.empty() ? analysis->places.voices[k].runs() : alone, place);
  }

  Summary summary = summary_of(*analysis, parts, options);
  summary.mixing = mixing;
  summary.is_conversation = true;
  summary.timeline = timeline_with(turns_of(analysis->diarization, conversation, array.framing.short_frames().hop()),
                                   parts, recording, diagnosis);
  for (int k = 0; k < parts.sources; ++k) summary.sources[k].active = spans_of(summary.timeline, k, parts.rate);
  return LearnedParts{std::move(parts), std::move(summary)};
}

}  // namespace unmix
