#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <memory>

#include "cli/messages.hpp"
#include "cli/player.hpp"
#include "cli/sample_voices.hpp"
#include "cli/sounds.hpp"
#include "cli/subcommands.hpp"
#include "kernels/moments.hpp"
#include "unmix/error.hpp"
#include "unmix/html.hpp"
#include "unmix/mix.hpp"
#include "unmix/report.hpp"
#include "unmix/score.hpp"

namespace unmix::cli {
namespace {

namespace fs = std::filesystem;

constexpr int most_sounds = 8;
constexpr double level = 0.05;  // RMS of each sound.

struct Arguments {
  std::vector<fs::path> sounds;
  fs::path folder;
  bool room = false;
  double seconds = 15;
  std::uint64_t seed = 0;
  bool silent = false;
  std::string device;
};

struct Party {
  Audio microphones;
  Audio truth;
  std::vector<std::string> names;
  fs::path file;
};

/// A folder with nothing in it, so that the demo can run again and again and never overwrite anything.
fs::path fresh_folder(const fs::path& wanted) {
  if (!wanted.empty()) {
    if (!fs::exists(wanted) || fs::is_empty(wanted)) return wanted;
    throw Error(fmt::format("{} is not empty. Choose another folder", wanted.string()));
  }
  const fs::path parent = access(".", W_OK) == 0 ? "" : fs::temp_directory_path();
  fs::path folder = parent / "unmix_demo";
  for (int number = 2; fs::exists(folder); ++number) folder = parent / fmt::format("unmix_demo_{}", number);
  return folder;
}

std::vector<fs::path> unpack_samples(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const Sample& sample : sample_voices()) write_file(paths.emplace_back(folder / sample.file_name), sample.bytes);
  return paths;
}

Party throw_party(const Sounds& sounds, const Arguments& arguments) {
  const int count = sounds.channels();
  if (count < 2 || count > most_sounds)
    throw Error(fmt::format("the demo mixes 2 to {} sounds, not {}", most_sounds, count));
  Audio sources = sounds.excerpt(0, std::min<Index>(sounds.frames(), std::lround(arguments.seconds * sounds.rate())));
  if (sources.seconds() < 1) throw Error("the demo needs sounds of a second or more");
  Party party;
  for (int source = 0; source < count; ++source) {
    const double energy = kernels::moments(sources[source].data(), sources.frames()).squares;
    if (energy == 0)
      throw Error(fmt::format("{} is silent for the first {:g} s", sounds.name(source), arguments.seconds));
    const auto gain = static_cast<float>(level * std::sqrt(static_cast<double>(sources.frames()) / energy));
    for (float& sample : sources[source]) sample *= gain;
    party.names.push_back(sounds.name(source));
  }
  if (arguments.room) {
    Mixture mixture = mix(sources, impulse_responses(random_room(count, count, arguments.seed), sources.rate()));
    party.truth = mixture.truth();
    party.microphones = std::move(mixture.microphones);
  } else {
    const Gains gains = random_gains(count, count, arguments.seed);
    Gains first_microphone(count, std::vector<double>(count));
    for (int source = 0; source < count; ++source) first_microphone[source][source] = gains[0][source];
    party.truth = mix(sources, first_microphone);
    party.microphones = mix(sources, gains);
  }
  return party;
}

struct Attempt {
  JobResult result;
  std::vector<std::string> names;  // Of the sound in each output.
};

/// The separator is told the number of sources and nothing else. The truth is for the score.
Attempt attempt(const Party& party, Method method, const fs::path& folder) {
  const auto start = std::chrono::steady_clock::now();
  Attempt done{separate_files({{party.file}}, {.folder = folder, .attachments = {html_report()}},
                              {.sources = party.truth.channels(), .method = method, .progress = progress_bar(false)}),
               {}};
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  const MemoryRecording mixture(party.microphones);
  const Scores scores = score(MemoryRecording(party.truth), AudioFiles(done.result.sources), &mixture);

  print(fmt::format("\n{} took {:.2f} s, report included. Gain in SDR over the microphone: {:.1f} dB",
                    method == Method::fastica ? "FastICA" : "The default method", took.count(),
                    scores.mean(&Score::sdr_gain)));
  for (const fs::path& file : done.result.sources) done.names.push_back(file.filename().string());
  for (std::size_t source = 0; source < party.names.size(); ++source) {
    const auto& found = scores.sources[source];
    if (!found) continue;
    print(fmt::format("  {}  {:+5.1f} dB  {}", done.result.sources[found->estimate].string(), found->sdr_gain,
                      party.names[source]));
    done.names[found->estimate] += fmt::format(" ({})", party.names[source]);
  }
  print(to_text(done.result.summary.assessment));
  return done;
}

void run(const Arguments& arguments) {
  const fs::path folder = fresh_folder(arguments.folder);
  Party party =
      throw_party(Sounds(arguments.sounds.empty() ? unpack_samples(folder / "voices") : arguments.sounds), arguments);
  party.file = folder / "party.wav";
  write_audio(party.file, party.microphones);
  write_audio(folder / "truth.wav", party.truth);
  print(fmt::format("{0} sounds at once on {0} microphones, {1}: {2}", party.names.size(),
                    arguments.room ? "in a room with echoes" : "mixed by gains alone", party.file.string()));

  std::vector<fs::path> files;
  if (arguments.room) files.push_back(attempt(party, Method::fastica, folder / "fastica").result.sources[0]);
  const Attempt best = attempt(party, Method::automatic, folder / "separated");
  print(fmt::format("\nSee and hear how it works: {}", fs::absolute(best.result.extras[0]).string()));
  if (arguments.silent) return;

  files.insert(files.begin(), best.result.sources.begin(), best.result.sources.end());
  std::vector<std::string> names = best.names;
  if (arguments.room) names.emplace_back("FastICA's source_1.wav, for comparison");
  const MemoryRecording microphone(party.microphones.channel(0));
  play_results({"the party, on microphone 1", &microphone}, files, names, arguments.device);
}

}  // namespace

void add_demo(Command program) {
  const auto arguments = std::make_shared<Arguments>();
  Command command =
      program.subcommand("demo", "Mix some voices, separate them again, and listen", [arguments] { run(*arguments); });
  command.option("sounds", arguments->sounds, "Your own sounds, 2 to 8 (default: three sample voices)");
  command.flag("--room", arguments->room, "Add delays and echoes, which defeat FastICA but not the default");
  command.option("-o,--output", arguments->folder, "An empty folder for the results (default: unmix_demo)")
      .shown_as("DIR");
  command.option("--seconds", arguments->seconds, "How much of the sounds to mix (default: 15)").between(1, 600);
  command.option("--seed", arguments->seed, "Another matrix or room").between(0, 1.8e19);
  command.flag("--no-play", arguments->silent, "Only write the files");
  add_device_option(command, arguments->device);
}

}  // namespace unmix::cli
