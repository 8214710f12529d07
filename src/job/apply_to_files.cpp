#include <algorithm>

#include "core/heartbeat.hpp"
#include "job/check_outputs.hpp"
#include "job/job.hpp"
#include "job/model_fit.hpp"
#include "job/write_results.hpp"
#include "render/renderer.hpp"
#include "timeline/find_timeline.hpp"

namespace unmix {
namespace {

namespace fs = std::filesystem;

Model read_model(const fs::path& path) {
  const io::File file = io::File::open(path);
  constexpr Index larger_than_any_model = Index{1} << 30;
  if (!file.is_regular() || file.size() > larger_than_any_model) {
    throw Error(fmt::format("{} is not a file that separate --save-model wrote", file.name()));
  }
  const std::string bytes = file.read(0, file.size());
  return naming(file.name(), [&] { return Model::from_bytes(bytes); });
}

Findings findings_of(const Model& model, const AlignedInput& input, const Options& options) {
  Findings findings{model, {}, {}, false};
  Diagnosis& diagnosis = findings.summary.diagnosis = with_gaps(examine_for(model, input, options), input);
  refuse_dead_microphones(model, diagnosis);
  FoundTimeline found = timeline_of(model.parts(), input, diagnosis, options.progress);
  diagnosis.notes = notes_on_fit(model, input, found);
  findings.summary.timeline = std::move(found.timeline);
  findings.summary.is_conversation = model.parts().conversation.has_value();
  const std::vector<int>& microphones = model.parts().microphones;
  for (int source = 0; source < model.sources(); ++source) {
    findings.summary.sources.push_back({microphones[source * model.channels_per_source()], 0, {}});
  }
  // Only a close-miked recording gives each source the next microphone.
  const bool rising = std::ranges::adjacent_find(microphones, std::greater_equal()) == microphones.end();
  findings.summary.mixing = rising && model.sources() > 1 ? Mixing::close : Mixing::room;
  std::vector<int> useful = diagnosis.useful;
  findings.apart = set_apart(input, useful);
  std::erase_if(findings.apart, [&](int channel) { return model.parts().listens_to(channel); });
  return findings;
}

}  // namespace

JobResult apply_to_files(const fs::path& model_file, const Input& input, const Output& output, const Options& options) {
  JobResult result;
  with_heartbeat(options, [&](const Options& watched) {
    const Model model = with_strength(read_model(model_file), options);
    io::ResultsFolder folder(folder_for(input, output), output.force, input.files, "");
    check_outputs(output, folder);
    const AlignedInput aligned(input, watched.progress);
    const Findings findings = naming(aligned.name(), [&] { return findings_of(model, aligned, watched); });
    result = write_results(aligned, findings, output, watched, folder);
  });
  return result;
}

}  // namespace unmix
