#include "core/heartbeat.hpp"
#include "job/check_outputs.hpp"
#include "job/job.hpp"
#include "job/learning.hpp"
#include "job/write_results.hpp"

namespace unmix {

JobResult separate_files_as(const std::string& origin, const Input& input, const Output& output,
                            const Options& options) {
  JobResult result;
  with_heartbeat(options, [&](const Options& watched) {
    io::ResultsFolder folder(folder_for(input, output), output.force, input.files, origin);
    check_outputs(output, folder);
    const AlignedInput aligned(input, watched.progress);
    const Findings findings =
        naming(aligned.name(), [&] { return learn_from(aligned, diagnose(aligned, watched), watched); });
    if (!findings.model && !output.model_file.empty()) {
      throw Error(fmt::format("{} share no sound, so there is no model to save", aligned.name()));
    }
    result = write_results(aligned, findings, output, watched, folder);
  });
  return result;
}

JobResult separate_files(const Input& input, const Output& output, const Options& options) {
  return separate_files_as("", input, output, options);
}

}  // namespace unmix
