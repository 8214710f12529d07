#include "job/job_result.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/numbers.hpp"
#include "core/statistics.hpp"
#include "model/stages.hpp"

namespace unmix {
namespace {

/// The level and the spans of a channel that is left as it is.
SourceSummary as_source(const AlignedInput& input, int channel, double offset) {
  Model::Parts unchanged;
  unchanged.rate = input.rate();
  unchanged.sources = 1;
  unchanged.offsets = {static_cast<float>(offset)};
  unchanged.microphones = {0};
  unchanged.filter_banks = {selection(1, {0}, {1})};
  Learned learned{Model(std::move(unchanged)), {}};
  learned.summary.sources = {{channel, 0, {}}};
  render(learned, OneChannel(input, channel), [](AudioView) {});
  return learned.summary.sources[0];
}

/// From the common clock to that of the source's own file.
void move_spans(const AlignedInput& input, int file, std::vector<Span>& spans) {
  const auto first = static_cast<double>(input.range_of(file, input.rate()).first);
  const auto own = [&](double seconds) {
    return (input.map_of(file).at(static_cast<double>(input.start()) + seconds * input.rate()) - first) / input.rate();
  };
  for (Span& span : spans) span = {std::max(0.0, own(span.start_seconds)), own(span.end_seconds)};
  std::erase_if(spans, [](const Span& span) { return span.end_seconds <= span.start_seconds; });
}

void note_lost_treble(const AlignedInput& input, const Findings& findings, const std::vector<FilePlan>& plans,
                      std::vector<std::string>& notes) {
  if (!findings.model) return;
  const std::vector<int>& microphones = findings.model->parts().microphones;
  for (int output = 0; output < std::ssize(microphones); ++output) {
    const FileInfo& file = input.info_of(microphones[output]);
    if (file.rate <= input.rate() || plans[output / plans[0].channels].microphone != FilePlan::none) continue;
    return notes.push_back(
        fmt::format("The outputs lack what {} holds above {:g} kHz. To keep it, give all files one rate.", file.name,
                    input.rate() / 2000.0));
  }
}

template <class Items>
void reorder(const std::vector<int>& order, Items& items) {
  const Items before = items;
  for (std::size_t k = 0; k < order.size() && k < items.size(); ++k) items[k] = before[order[k]];
}

}  // namespace

void put_in_track_order(JobResult& result, std::vector<std::filesystem::path>& files) {
  Summary& summary = result.summary;
  if (summary.mixing != Mixing::close) return;
  const std::vector<int> order =
      descending_order(std::ssize(summary.sources), [&](int k) { return -summary.sources[k].microphone; });
  reorder(order, summary.sources);
  reorder(order, result.sources);
  reorder(order, result.starts_seconds);
  reorder(order, result.removed);
  reorder(order, files);
  for (Segment& segment : summary.timeline) {
    for (Presence& one : segment.active) one.source = index_of(order, one.source);
  }
}

JobResult describe_job(const AlignedInput& input, const Findings& findings, const std::vector<FilePlan>& plans,
                       Summary measured, float gain) {
  JobResult result{input.summary(), std::move(measured), findings.learned, {}, {}, {}, gain, input.summary().notes};
  if (input.geometry()) add_azimuths(result.summary, *input.geometry());
  std::ranges::copy(result.summary.diagnosis.notes, std::back_inserter(result.notes));
  for (const int channel : findings.apart) {
    result.summary.sources.push_back(as_source(input, channel, result.summary.diagnosis.channels[channel].offset));
    result.notes.push_back(
        fmt::format("{} shares no sound with the other files, and is left as it is.", input.info_of(channel).name));
  }
  for (const FilePlan& plan : plans) {
    if (result.sources.size() == result.summary.sources.size()) {
      result.extras.push_back(plan.path);
      if (plan.removed) result.removed.push_back(plan.path);
      continue;
    }
    double start = 0;
    if (plan.own_shape) {
      const int file = input.file_of(plan.microphone);
      move_spans(input, file, result.summary.sources[result.sources.size()].active);
      start = std::max(0.0, result.input.clocks[file].start_seconds - result.input.start_seconds);
    }
    result.sources.push_back(plan.path);
    result.starts_seconds.push_back(start);
  }
  note_lost_treble(input, findings, plans, result.notes);
  if (gain < 1) {
    result.notes.push_back(
        fmt::format("All outputs were lowered by {:.1f} dB so that none clips.", -decibels(square(gain))));
  }
  return result;
}

}  // namespace unmix
