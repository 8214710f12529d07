#include "unmix/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/parallel.hpp"
#include "job/delivery.hpp"
#include "model/parts.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

namespace fs = std::filesystem;

fs::path folder_for(const Input& input, const Output& output) {
  if (!output.folder.empty() || input.files.empty()) return output.folder;
  return (input.files[0] == "-" ? "stdin" : input.files[0].stem().string()) + "_separated";
}

/// The library's messages speak of "the recording" or "the model"; a job knows their names.
template <class Work>
auto naming(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", name, error.what()));
  }
}

/// Moves from `useful` to the result each channel that is alone in its file, and shares no sound with other files.
std::vector<int> set_apart(const Take& take, std::vector<int>& useful) {
  std::vector<int> apart;
  std::ranges::copy_if(useful, std::back_inserter(apart), [&](int channel) {
    const int file = take.file_of(channel);
    return !take.summary().clocks[file].shares_sound &&
           std::ranges::count(useful, file, [&](int other) { return take.file_of(other); }) == 1;
  });
  if (!apart.empty() && apart.size() + 1 == useful.size()) apart = useful;
  std::erase_if(useful, [&](int channel) { return std::ranges::count(apart, channel) != 0; });
  return apart;
}

Findings findings_from(Learned learned) { return {learned.model, std::move(learned.summary), {}}; }

Findings learn_from(const Take& take, Options options) {
  std::vector<int> all(take.channels());
  std::iota(all.begin(), all.end(), 0);
  const bool all_share = std::ranges::all_of(take.summary().clocks, &Clock::shares_sound);
  const bool leaves_apart = !all_share && options.method == Method::automatic;
  if (!leaves_apart && !Overlap(take, all).hides_anything()) return findings_from(learn(take, options));

  // The method is going to see only some of the channels or some of the time, but all must be examined.
  const Diagnosis whole = diagnose(take, options);
  options.channels = whole.useful;
  const std::vector<int> apart = leaves_apart ? set_apart(take, options.channels) : std::vector<int>();
  Findings findings;
  if (options.channels.empty()) {
    findings.summary.mixing = Mixing::close;
    findings.summary.assessment = {Verdict::separated, "The files share no sound, so each is one source already.", ""};
  } else {
    const auto shared = static_cast<int>(options.channels.size());
    if (options.sources > shared) options.sources = std::max(shared, options.sources - static_cast<int>(apart.size()));
    findings = findings_from(learn(Overlap(take, options.channels), options));
  }
  findings.apart = apart;
  findings.summary.diagnosis = whole;
  return findings;
}

Model read_model(const fs::path& path) {
  const io::File file = io::File::open(path);
  constexpr Index larger_than_any_model = Index{1} << 30;
  if (!file.is_regular() || file.size() > larger_than_any_model) {
    throw Error(fmt::format("{} is not a file that separate --save-model wrote", file.name()));
  }
  const std::string bytes = file.read(0, file.size());
  return naming(file.name(), [&] { return Model::from_bytes(bytes); });
}

bool listens_to(const FilterBank& filters, int channel) {
  for (int output = 0; output < filters.outputs; ++output) {
    if (std::ranges::any_of(filters.filter(output, channel), [](float tap) { return tap != 0; })) return true;
  }
  return false;
}

Findings findings_of(const Model& model, const Take& take, const Options& options) {
  if (take.channels() != model.channels() || take.rate() != model.rate()) {
    throw Error(fmt::format("the model is for {} channels at {} Hz, but the recording has {} at {} Hz",
                            model.channels(), model.rate(), take.channels(), take.rate()));
  }
  Findings findings{model, {}, {}, false};
  Diagnosis diagnosis = examine(take, options);
  if (std::ranges::count(diagnosis.channels, ChannelState::not_finite, &ChannelDiagnosis::state) != 0) {
    throw Error("the recording has samples that are not finite (NaN or infinity)");
  }
  findings.summary.diagnosis.channels = diagnosis.channels;
  const std::vector<int>& microphones = model.parts().microphones;
  for (int source = 0; source < model.sources(); ++source) {
    findings.summary.sources.push_back({microphones[source * model.channels_per_source()], 0, {}});
  }
  // Only a close-miked recording gives each source the next microphone.
  const bool rising = std::ranges::adjacent_find(microphones, std::greater_equal()) == microphones.end();
  findings.summary.mixing = rising && model.sources() > 1 ? Mixing::close : Mixing::room;
  findings.apart = set_apart(take, diagnosis.useful);
  std::erase_if(findings.apart, [&](int channel) { return listens_to(model.parts().filters, channel); });
  return findings;
}

}  // namespace

JobResult separate_files_as(const std::string& origin, const Input& input, const Output& output,
                            const Options& options) {
  JobResult result;
  with_threads(options.threads, [&] {
    io::ResultsFolder folder(folder_for(input, output), output.force, input.files, origin);
    folder.claim_named(output.model_file);
    const Take take(input, true, options.progress);
    Findings findings = naming(take.name(), [&] { return learn_from(take, options); });
    if (!findings.model && !output.model_file.empty()) {
      throw Error(fmt::format("{} share no sound, so there is no model to save", take.name()));
    }
    result = deliver(take, std::move(findings), output, options, folder);
  });
  return result;
}

JobResult separate_files(const Input& input, const Output& output, const Options& options) {
  return separate_files_as("", input, output, options);
}

JobResult apply_to_files(const fs::path& model_file, const Input& input, const Output& output, const Options& options) {
  JobResult result;
  with_threads(options.threads, [&] {
    const Model model = read_model(model_file);
    io::ResultsFolder folder(folder_for(input, output), output.force, input.files, "");
    folder.claim_named(output.model_file);
    const Take take(input, true, options.progress);
    result =
        deliver(take, naming(take.name(), [&] { return findings_of(model, take, options); }), output, options, folder);
  });
  return result;
}

}  // namespace unmix
