#include "job/file_plan.hpp"

#include <algorithm>
#include <set>

#include "job/job.hpp"

namespace unmix {
namespace {

/// Whether each source has the sound of a microphone of its own, which came as a file of its own.
bool keeps_input_names(const AlignedInput& input, const Findings& findings) {
  if (findings.summary.mixing != Mixing::close || findings.model->channels_per_source() != 1) return false;
  std::set<int> files;
  return std::ranges::all_of(findings.summary.sources, [&](const SourceSummary& source) {
    const int file = input.file_of(source.microphone);
    return input.summary().files.size() > 1 && files.insert(file).second;
  });
}

/// The input's name with the format's extension, and with its number if that name is not its own alone.
std::string name_after(const std::vector<FileInfo>& files, int index, Format format) {
  const auto stem = [](const FileInfo& file) { return stem_of(file.path); };
  const bool shared = std::ranges::count(files, stem(files[index]), stem) > 1;
  const bool capitals = files[index].path.extension() == ".WAV" && format != Format::flac;
  return stem(files[index]) + (shared ? fmt::format("_{}", index + 1) : "") + (capitals ? ".WAV" : extension(format));
}

}  // namespace

std::vector<FilePlan> plan_files(const AlignedInput& input, const Findings& findings, Format format,
                                 io::ResultsFolder& folder) {
  const std::vector<FileInfo>& files = input.summary().files;
  const int sources = findings.model ? findings.model->sources() : 0;
  const int channels = findings.model ? findings.model->channels_per_source() : 1;
  const bool named = findings.model && keeps_input_names(input, findings);
  // An output is in step with the microphone whose sound it has.
  const bool own_shape = named || (input.is_moved() && channels == 1);
  const auto plan_for = [&](const std::string& name, int source, int microphone) -> FilePlan {
    const int rate = input.info_of(microphone).rate;
    const bool has_treble = channels == 1 && rate > input.rate() && rate == input.shape().rate;
    return {folder.claim(name), source * channels, channels, own_shape || has_treble ? microphone : FilePlan::none,
            own_shape};
  };
  std::vector<FilePlan> plans;
  for (int source = 0; source < sources; ++source) {
    const int microphone = findings.summary.sources[source].microphone;
    const std::string name = named ? name_after(files, input.file_of(microphone), format)
                                   : fmt::format("source_{}{}", source + 1, extension(format));
    plans.push_back(plan_for(name, source, microphone));
  }
  for (const int channel : findings.apart) {
    const int file = input.file_of(channel);
    plans.push_back(
        {folder.claim(name_after(files, file, format)), FilePlan::none, files[file].channels, channel, true});
  }
  if (findings.model && findings.model->has_residual()) {
    const std::string name = fmt::format("residual{}", extension(format));
    const bool of_several_microphones = findings.summary.mixing == Mixing::close;
    plans.push_back(of_several_microphones ? FilePlan{folder.claim(name), sources * channels, channels}
                                           : plan_for(name, sources, findings.summary.sources[0].microphone));
  }
  return plans;
}

}  // namespace unmix
