#include <algorithm>
#include <numeric>

#include "core/heartbeat.hpp"
#include "job/job.hpp"
#include "job/overlap.hpp"
#include "job/write_results.hpp"

namespace unmix {
namespace {

Findings findings_from(Learned learned) { return {learned.model, std::move(learned.summary), {}}; }

Findings learn_from(const AlignedInput& input, Options options) {
  std::vector<int> all(input.channels());
  std::iota(all.begin(), all.end(), 0);
  const bool all_share = std::ranges::all_of(input.summary().clocks, &Clock::shares_sound);
  const bool leaves_apart = !all_share && options.method == Method::automatic;
  if (!leaves_apart && !Overlap(input, all).hides_anything()) return findings_from(learn(input, options));

  // The method is going to see only some of the channels or some of the time, but all must be examined.
  const Diagnosis whole = diagnose(input, options);
  options.channels = whole.useful;
  const std::vector<int> apart = leaves_apart ? set_apart(input, options.channels) : std::vector<int>();
  Findings findings;
  if (options.channels.empty()) {
    findings.summary.mixing = Mixing::close;
    findings.summary.assessment = {Verdict::separated, "The files share no sound, so each is one source already.", ""};
  } else {
    const auto shared = static_cast<int>(options.channels.size());
    if (options.sources > shared) options.sources = std::max(shared, options.sources - static_cast<int>(apart.size()));
    findings = findings_from(learn(Overlap(input, options.channels), options));
  }
  findings.apart = apart;
  findings.summary.diagnosis = whole;
  return findings;
}

}  // namespace

JobResult separate_files_as(const std::string& origin, const Input& input, const Output& output,
                            const Options& options) {
  JobResult result;
  with_heartbeat(options, [&](const Options& watched) {
    io::ResultsFolder folder(folder_for(input, output), output.force, input.files, origin);
    folder.claim_named(output.model_file);
    const AlignedInput aligned(input, watched.progress);
    const Findings findings = naming(aligned.name(), [&] { return learn_from(aligned, watched); });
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
