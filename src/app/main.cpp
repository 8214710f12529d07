// The program that the app's worker runs, once for each request. Its arguments are a verb, settings as NAME=VALUE,
// "--" and the files. It prints lines that start with a word for what they tell, and leaves its files in /out.
#include <fmt/format.h>

#include <map>

#include "cli/demo_party.hpp"
#include "cli/messages.hpp"
#include "cli/sample_voices.hpp"
#include "io/sound_file.hpp"
#include "unmix/error.hpp"
#include "unmix/html.hpp"
#include "unmix/report.hpp"
#include "unmix/score.hpp"

namespace unmix::app {
namespace {

namespace fs = std::filesystem;

constexpr const char* results = "/out";

struct Request {
  std::map<std::string, std::string> settings;
  std::vector<fs::path> files;

  bool has(const std::string& name) const { return settings.contains(name); }
  bool is(const std::string& name, std::string_view value) const { return has(name) && settings.at(name) == value; }
};

Request parse(std::span<char*> words) {
  Request request;
  auto word = words.begin();
  for (; word != words.end() && *word != std::string_view("--"); ++word) {
    const std::string_view setting = *word;
    const std::size_t sign = setting.find('=');
    request.settings.emplace(setting.substr(0, sign), setting.substr(sign + 1));
  }
  if (word != words.end()) request.files.assign(word + 1, words.end());
  return request;
}

/// What each header states. A file that the library cannot open has no channels.
void probe(const Request& request) {
  for (const fs::path& path : request.files) {
    const io::File file = io::File::open(path);
    const io::SoundFile sound(file, SFM_READ, {});
    sound.check();
    const SF_INFO info = sound.handle() == nullptr ? SF_INFO{} : sound.info();
    fmt::print("header {} {} {}\n", info.channels, info.samplerate, info.frames == SF_COUNT_MAX ? -1 : info.frames);
  }
}

std::vector<fs::path> write_sample_voices() {
  std::vector<fs::path> paths;
  for (const cli::Sample& sample : cli::sample_voices()) write_file(paths.emplace_back(sample.file_name), sample.bytes);
  return paths;
}

/// The recordings of `unmix demo`, with and without --room or --meeting.
void mix(const Request& request) {
  const cli::Sounds sounds(write_sample_voices());
  const bool is_meeting = request.is("scene", "meeting");
  const cli::Party party =
      is_meeting ? cli::mix_meeting(sounds, 0) : cli::mix_party(sounds, 15, request.is("scene", "room"), 0);
  write_audio(fs::path(results) / (is_meeting ? "meeting.wav" : "party.wav"), party.microphones);
  write_audio(fs::path(results) / "truth.wav", party.truth);
}

Options options_of(const Request& request) {
  Options options;
  if (request.is("method", "fastica")) options.method = Method::fastica;
  if (request.has("layout")) options.layout = request.is("layout", "tracks") ? Layout::tracks : Layout::room;
  if (request.has("sources")) options.sources = std::stoi(request.settings.at("sources"));
  if (request.has("strength")) options.strength = std::stod(request.settings.at("strength"));
  options.dereverb = request.has("dereverb");
  options.progress = [](std::string_view stage, double fraction) { fmt::print("progress {} {}\n", fraction, stage); };
  return options;
}

Output output_of(const Request& request) {
  Output output{.folder = results, .attachments = {html_report()}};
  output.attachments.push_back({"activity.rttm", [](const JobResult& result, auto&&...) { return to_rttm(result); }});
  output.attachments.push_back(
      {"labels.txt", [](const JobResult& result, auto&&...) { return to_audacity_labels(result); }});
  if (request.is("format", "pcm16")) output.format = Format::pcm16;
  if (request.is("format", "pcm24")) output.format = Format::pcm24;
  if (request.is("format", "flac")) output.format = Format::flac;
  return output;
}

/// With the setting `truth`, the last file holds that, and serves only for a score.
void separate(Request request) {
  const fs::path truth = request.files.back();
  if (request.has("truth")) request.files.pop_back();
  const JobResult result = separate_files({request.files}, output_of(request), options_of(request));
  fmt::print("result {}\n", to_json(result));
  if (!request.has("truth")) return;
  const AudioFiles mixture(request.files);
  fmt::print("gain {}\n", score(AudioFile(truth), AudioFiles(result.sources), &mixture).mean(&Score::sdr_gain));
}

/// A small job of the commonest kind. A browser optimises only the code that has run for a while.
void warm_up() {
  const std::vector<fs::path> voices = write_sample_voices();
  write_audio("party.wav", cli::mix_party(cli::Sounds({voices[0], voices[1]}), 10, true, 0).microphones);
  separate({.settings = {}, .files = {"party.wav"}});
}

}  // namespace
}  // namespace unmix::app

// The demo calls this. The command's own needs a terminal and signals.
void unmix::cli::say(std::string_view message) { fmt::print(stderr, "{}\n", message); }

int main(int argc, char** argv) {
  using namespace unmix::app;
  try {
    const Request request = parse({argv + 2, argv + argc});
    const std::string_view verb = argv[1];
    if (verb == "probe") probe(request);
    if (verb == "warm-up") warm_up();
    if (verb == "mix") mix(request);
    if (verb == "separate") separate(request);
    return 0;
  } catch (const std::bad_alloc&) {
    return 2;
  } catch (const std::exception& error) {
    unmix::cli::say(error.what());
    return 1;
  }
}
