#include "job/write_results.hpp"

#include <algorithm>
#include <deque>

#include "core/parallel.hpp"
#include "directions/placement.hpp"
#include "job/job_result.hpp"
#include "job/result_file.hpp"
#include "pipeline/meters.hpp"
#include "render/renderer.hpp"

namespace unmix {
namespace {

namespace fs = std::filesystem;

/// Audio files that are whole but not yet in place.
struct Written {
  std::vector<ResultFile> files;
  std::vector<fs::path> hidden;
  Summary summary;  // With what was measured of them.
  float peak = 0;
};

Written write_audio_files(const std::vector<FilePlan>& plans, const AlignedInput& input, const Findings& findings,
                          Format format, float gain, const Options& options) {
  Written written{{}, std::vector<fs::path>(plans.size()), findings.summary};
  for (const FilePlan& plan : plans) written.files.emplace_back(plan, input, findings.model, format, gain);
  if (findings.model) {
    const Summary& summary = findings.summary;
    // Separate recorders are aligned only to within the very delays that would be measured.
    Meters meters(*findings.model, input, summary.diagnosis, input.is_moved() ? Mixing::close : summary.mixing);
    const auto write = [&](AudioView block) {
      meters.add(block);
      parallel_for(std::ssize(plans), [&](Index index) { written.files[index].write(block); });
    };
    render(*findings.model, input, summary.timeline, summary.diagnosis, write, options.progress);
    meters.report(written.summary);
  }
  parallel_for(std::ssize(plans), [&](Index index) { written.hidden[index] = written.files[index].finish(); });
  for (const ResultFile& file : written.files) written.peak = std::max(written.peak, file.peak());
  return written;
}

}  // namespace

JobResult write_results(const AlignedInput& input, const Findings& findings, const Output& output,
                        const Options& options, io::ResultsFolder& folder) {
  if (input.geometry()) directions::placed(*input.geometry(), findings.summary.diagnosis);  // Refuses it early.
  const std::vector<FilePlan> plans = plan_files(input, findings, output.format, options.removed, folder);
  std::vector<Attachment> attachments = output.attachments;
  const bool is_conversation = findings.summary.is_conversation;
  std::erase_if(attachments, [&](const Attachment& one) { return one.only_for_conversations && !is_conversation; });
  std::vector<fs::path> attached(attachments.size());
  std::ranges::transform(attachments, attached.begin(), [&](const Attachment& one) { return folder.claim(one.name); });

  // The peak is known only afterwards. It is rarely too high, and then the outputs are made again.
  Written written = write_audio_files(plans, input, findings, output.format, 1, options);
  const float gain = gain_to_fit(written.peak, output.format);
  if (gain < 1) {
    written.files.clear();
    written = write_audio_files(plans, input, findings, output.format, gain, options);
  }
  for (std::size_t index = 0; index < plans.size(); ++index) folder.add(plans[index].path, written.hidden[index]);

  JobResult result = describe_job(input, findings, plans, std::move(written.summary), gain);
  put_in_track_order(result, written.hidden);
  std::ranges::copy(attached, std::back_inserter(result.extras));
  std::deque<io::PendingFile> others;
  if (!output.model_file.empty()) {
    others.emplace_back(output.model_file).finish(findings.model.value().to_bytes());
    result.extras.push_back(output.model_file);
  }
  const auto sources = std::span(written.hidden).first(result.sources.size());
  for (std::size_t index = 0; index < attached.size(); ++index) {
    others.emplace_back(attached[index]).finish(attachments[index].content(result, input, sources));
    folder.add(attached[index], others.back().hidden_path());
  }
  folder.commit([&] {
    for (ResultFile& file : written.files) file.commit();
    for (io::PendingFile& file : others) file.commit();
  });
  if (output.afterwards) output.afterwards(result, input);
  return result;
}

}  // namespace unmix
