#include "job/delivery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "job/track.hpp"
#include "model/parts.hpp"

namespace unmix {
namespace {

namespace fs = std::filesystem;

/// Whether each source has the sound of a microphone of its own, which came as a file of its own.
bool keeps_input_names(const Take& take, const Findings& findings) {
  if (findings.summary.mixing != Mixing::close || findings.model->channels_per_source() != 1) return false;
  std::set<int> files;
  return std::ranges::all_of(findings.summary.sources, [&](const SourceSummary& source) {
    const int file = take.file_of(source.microphone);
    return take.summary().files.size() > 1 && files.insert(file).second;
  });
}

/// The input's name with the format's extension, and with its number if that name is not its own alone.
std::string name_after(const std::vector<FileInfo>& files, int index, Format format) {
  const auto stem = [](const FileInfo& file) { return file.path == "-" ? "stdin" : file.path.stem().string(); };
  const bool shared = std::ranges::count(files, stem(files[index]), stem) > 1;
  const bool capitals = files[index].path.extension() == ".WAV" && format != Format::flac;
  return stem(files[index]) + (shared ? fmt::format("_{}", index + 1) : "") + (capitals ? ".WAV" : extension(format));
}

/// The sources, then the files that are left as they are, then any residual.
std::vector<TrackPlan> plan_tracks(const Take& take, const Findings& findings, Format format,
                                   io::ResultsFolder& folder) {
  const std::vector<FileInfo>& files = take.summary().files;
  const int sources = findings.model ? findings.model->sources() : 0;
  const int channels = findings.model ? findings.model->channels_per_source() : 1;
  const bool named = findings.model && keeps_input_names(take, findings);
  // An output is in step with the microphone whose sound it has.
  const auto timeline = [&](int source) {
    const bool has_own = named || (take.is_moved() && channels == 1);
    return has_own ? findings.summary.sources[source].microphone : TrackPlan::none;
  };
  std::vector<TrackPlan> plans;
  for (int source = 0; source < sources; ++source) {
    const std::string name = named ? name_after(files, take.file_of(timeline(source)), format)
                                   : fmt::format("source_{}{}", source + 1, extension(format));
    plans.push_back({folder.claim(name), source * channels, channels, timeline(source)});
  }
  for (const int channel : findings.apart) {
    const int file = take.file_of(channel);
    plans.push_back({folder.claim(name_after(files, file, format)), TrackPlan::none, files[file].channels, channel});
  }
  if (findings.model && findings.model->has_residual()) {
    plans.push_back({folder.claim(fmt::format("residual{}", extension(format))), sources * channels, channels,
                     findings.summary.mixing == Mixing::close ? TrackPlan::none : timeline(0)});
  }
  return plans;
}

/// Audio files that are whole but not yet in place.
struct Tracks {
  std::vector<Track> files;
  std::vector<fs::path> hidden;
  Summary summary;  // With each source's level and spans.
  float peak = 0;
};

Tracks write_tracks(const std::vector<TrackPlan>& plans, const Take& take, const Findings& findings, Format format,
                    float gain, const Options& options) {
  Tracks tracks{{}, std::vector<fs::path>(plans.size()), findings.summary};
  for (const TrackPlan& plan : plans) tracks.files.emplace_back(plan, take, format, gain);
  if (findings.model) {
    Learned learned{*findings.model, findings.summary};
    const auto write = [&](AudioView block) {
      parallel_for(std::ssize(plans), [&](Index index) { tracks.files[index].write(block); });
    };
    render(learned, take, write, options);
    tracks.summary = std::move(learned.summary);
  }
  parallel_for(std::ssize(plans), [&](Index index) { tracks.hidden[index] = tracks.files[index].finish(); });
  for (const Track& track : tracks.files) tracks.peak = std::max(tracks.peak, track.peak());
  return tracks;
}

/// The level and the spans of a channel that is left as it is.
SourceSummary as_source(const Take& take, int channel, double offset) {
  Model::Parts unchanged;
  unchanged.rate = take.rate();
  unchanged.sources = 1;
  unchanged.offsets = {static_cast<float>(offset)};
  unchanged.microphones = {0};
  unchanged.filters = FilterBank(1, 1, 1, 0);
  unchanged.filters.coefficients = {1};
  Learned learned{Model(std::move(unchanged)), {}};
  learned.summary.sources = {{channel, 0, {}}};
  render(learned, Tap(take, channel), [](AudioView) {});
  return learned.summary.sources[0];
}

/// From the take's time to that of the source's own file.
void move_spans(const Take& take, int file, std::vector<Span>& spans) {
  const auto first = static_cast<double>(take.range_of(file, take.rate()).first);
  const auto own = [&](double seconds) {
    return (take.map_of(file).at(static_cast<double>(take.start()) + seconds * take.rate()) - first) / take.rate();
  };
  for (Span& span : spans) span = {std::max(0.0, own(span.start_seconds)), own(span.end_seconds)};
  std::erase_if(spans, [](const Span& span) { return span.end_seconds <= span.start_seconds; });
}

JobResult describe(const Take& take, const Findings& findings, const std::vector<TrackPlan>& plans, Summary summary,
                   float gain) {
  JobResult result{take.summary(), std::move(summary), findings.learned, {}, {}, {}, gain, take.summary().notes};
  std::ranges::copy(result.summary.diagnosis.notes, std::back_inserter(result.notes));
  for (const int channel : findings.apart) {
    result.summary.sources.push_back(as_source(take, channel, result.summary.diagnosis.channels[channel].offset));
    result.notes.push_back(fmt::format("{} shares no sound with the other files, and is left as it is.",
                                       result.input.files[take.file_of(channel)].name));
  }
  for (const TrackPlan& plan : plans) {
    if (result.sources.size() == result.summary.sources.size()) {
      result.extras.push_back(plan.path);
      continue;
    }
    double start = 0;
    if (plan.microphone != TrackPlan::none) {
      const int file = take.file_of(plan.microphone);
      move_spans(take, file, result.summary.sources[result.sources.size()].active);
      start = std::max(0.0, result.input.clocks[file].start_seconds - result.input.start_seconds);
    }
    result.sources.push_back(plan.path);
    result.starts_seconds.push_back(start);
  }
  if (gain < 1) {
    result.notes.push_back(
        fmt::format("All outputs were lowered by {:.1f} dB so that none clips.", -decibels(square(gain))));
  }
  return result;
}

}  // namespace

JobResult deliver(const Take& take, Findings findings, const Output& output, const Options& options,
                  io::ResultsFolder& folder) {
  const std::vector<TrackPlan> plans = plan_tracks(take, findings, output.format, folder);
  std::vector<fs::path> attached;
  for (const Attachment& attachment : output.attachments) attached.push_back(folder.claim(attachment.name));

  // The peak is known only afterwards. It is rarely too high, and then the outputs are made again.
  Tracks tracks = write_tracks(plans, take, findings, output.format, 1, options);
  const float gain = gain_to_fit(tracks.peak, output.format);
  if (gain < 1) {
    tracks.files.clear();
    tracks = write_tracks(plans, take, findings, output.format, gain, options);
  }
  for (std::size_t index = 0; index < plans.size(); ++index) folder.add(plans[index].path, tracks.hidden[index]);

  JobResult result = describe(take, findings, plans, std::move(tracks.summary), gain);
  std::ranges::copy(attached, std::back_inserter(result.extras));
  std::deque<io::PendingFile> others;
  if (!output.model_file.empty()) {
    others.emplace_back(output.model_file).finish(findings.model.value().to_bytes());
    result.extras.push_back(output.model_file);
  }
  const auto sources = std::span(tracks.hidden).first(result.sources.size());
  for (std::size_t index = 0; index < attached.size(); ++index) {
    others.emplace_back(attached[index]).finish(output.attachments[index].content(result, take, sources));
    folder.add(attached[index], others.back().hidden_path());
  }
  folder.commit([&] {
    for (Track& track : tracks.files) track.commit();
    for (io::PendingFile& file : others) file.commit();
  });
  if (output.afterwards) output.afterwards(result, take);
  return result;
}

}  // namespace unmix
