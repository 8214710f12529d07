#include "cli/job_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "unmix/report.hpp"

namespace unmix::cli {
namespace {

/// Users count channels from 1.
std::optional<int> channel_index(std::string_view text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number < 1 || number > most_channels) return std::nullopt;
  return number - 1;
}

std::vector<int> parse_channels(std::string_view text) {
  std::vector<int> channels;
  for (std::size_t start = 0; start <= text.size();) {
    const std::string_view item = text.substr(start, text.find(',', start) - start);
    const std::size_t dash = item.find('-');
    const auto first = channel_index(item.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : channel_index(item.substr(dash + 1));
    if (!first || !last || *last < *first) {
      throw UsageError(
          fmt::format("--channels: {} is not a list like 1,2,5-8 of numbers up to {}", text, most_channels));
    }
    for (int channel = *first; channel <= *last; ++channel) channels.push_back(channel);
    start += item.size() + 1;
  }
  return channels;
}

Reference parse_reference(const std::string& text) {
  if (text == "own") return {Reference::Kind::own};
  if (text == "all") return {Reference::Kind::all};
  if (const auto microphone = channel_index(text)) return {Reference::Kind::microphone, *microphone};
  throw UsageError(fmt::format("--reference: {} is not a microphone's number, own or all", text));
}

/// Seconds, or minutes:seconds, or hours:minutes:seconds.
double parse_time(const char* option, const std::string& text) {
  double seconds = 0;
  const char* end = text.data() + text.size();
  for (const char* next = text.data();;) {
    double field = -1;
    next = std::from_chars(next, end, field).ptr;
    if (!(field >= 0 && field < 1e9) || (next != end && *next != ':')) {
      throw UsageError(fmt::format("{}: {} is not a time like 90 or 1:30", option, text));
    }
    seconds = seconds * 60 + field;
    if (next++ == end) return seconds;
  }
}

Attachment attachment(const char* name, std::string (*text)(const JobResult&)) {
  return {name, [text](const JobResult& result, const Recording&, auto) { return text(result); }};
}

}  // namespace

void add_input_arguments(Command command, Input& input) {
  command.option("input", input.files, "One recording, or a file for each microphone; - is standard input").required();
  const auto start = [&](const std::string& text) { input.start_seconds = parse_time("--start", text); };
  const auto duration = [&](const std::string& text) {
    input.duration_seconds = parse_time("--duration", text);
    if (input.duration_seconds == 0) throw UsageError("--duration: it must be more than 0");
  };
  command.parsed("--start", start, "Begin here, in seconds or minutes:seconds").shown_as("TIME").under("Input");
  command.parsed("--duration", duration, "Take only this much").shown_as("TIME").under("Input");
  command
      .flag(
          "--no-align", [&] { input.align = false; }, "The files are synchronous: do not look for offsets or drift")
      .under("Input");
}

void add_geometry_argument(Command command, Input& input) {
  const auto read = [&](const std::string& text) { input.geometry = read_geometry(text); };
  command.parsed("--geometry", read, "For azimuths: a file of microphone positions, or an array's name")
      .shown_as("FILE|NAME")
      .under("Input");
}

void add_output_arguments(Command command, Output& output, Options& options) {
  command.option("-o,--output", output.folder, "The folder for the results (default: INPUT_separated)")
      .shown_as("DIR")
      .under("Output");
  command.flag("--force", output.force, "Replace earlier results").under("Output");
  const Choices<Format> formats{
      {"float", Format::float32}, {"pcm16", Format::pcm16}, {"pcm24", Format::pcm24}, {"flac", Format::flac}};
  command.choice("--format", output.format, formats, "Default: float WAV, which never clips").under("Output");
  command.option("--strength", options.strength, "Of the post-filter, from 0, which leaves it out, to 1")
      .between(0, 1)
      .under("Separation");
  command.flag("--removed", options.removed, "Write what was taken from each track to NAME_removed.wav")
      .under("Output");
  const std::size_t rttm = output.attachments.size();
  output.attachments.emplace_back(attachment("activity.rttm", to_rttm)).only_for_conversations = true;
  const auto always = [&output, rttm] { output.attachments[rttm].only_for_conversations = false; };
  command.flag("--rttm", always, "Write who is active when to activity.rttm, as a conversation always does")
      .under("Output");
  const auto labels = [&output] { output.attachments.push_back(attachment("labels.txt", to_audacity_labels)); };
  command.flag("--labels", labels, "The same for Audacity, to labels.txt").under("Output");
}

void add_common_arguments(Command command, PrintOptions& printing, Options& options) {
  command.flag("--json", printing.json, "Print the result as JSON");
  command.flag("-q,--quiet", printing.quiet, "No progress and no summary; warnings and errors remain");
  command.option("--threads", options.threads, "Default: all cores. The result is the same").between(0, 4096);
}

void add_learning_arguments(Command command, Options& options) {
  const auto pick = [&](const std::string& text) { options.channels = parse_channels(text); };
  command.parsed("--channels", pick, "Use only these, such as 1,2,5-8").shown_as("LIST").under("Input");
  command.option("--seed", options.seed, "For the random starts").between(0, 1.8e19);
}

void add_method_arguments(Command command, Options& options) {
  command.option("-n,--sources", options.sources, "The number of sources (default: counted)")
      .between(1, most_channels)
      .under("Separation");
  const auto refer = [&](const std::string& text) { options.reference = parse_reference(text); };
  command.parsed("--reference", refer, "Whose sound each output has (default: 1, or own if close-miked)")
      .shown_as("K|own|all")
      .under("Separation");
  const auto set_layout = [&](Layout layout) {
    return [&options, layout] {
      if (options.layout != Layout::automatic && options.layout != layout)
        throw UsageError("--tracks and --room exclude each other");
      options.layout = layout;
    };
  };
  command.flag("--tracks", set_layout(Layout::tracks), "Each source has a microphone of its own (default: found out)")
      .under("Separation");
  command.flag("--room", set_layout(Layout::room), "The microphones stood together, and hear every source")
      .under("Separation");
  command.flag("--linear", options.linear, "No masks: each output is a fixed filtering of the input")
      .under("Separation");

  command.flag("--dereverb", options.dereverb, "Take the room's echo out of speech as well").under("Separation");
  command.flag("--residual", options.residual, "Write what is in no source to residual.wav").under("Output");

  const std::string heading = "Textbook methods";
  Choices<Method> methods;
  for (int method = 0; *name_of(static_cast<Method>(method)) != '\0'; ++method) {
    methods.emplace_back(name_of(static_cast<Method>(method)), static_cast<Method>(method));
  }
  const Choices<Contrast> contrasts{{"logcosh", Contrast::logcosh},
                                    {"negentropy", Contrast::logcosh},
                                    {"exp", Contrast::exp},
                                    {"kurtosis", Contrast::kurtosis}};
  const Choices<Prior> priors{{"laplace", Prior::laplace}, {"gauss", Prior::gauss}};
  command.choice("--method", options.method, methods, "Default: auto, whatever separates best").under(heading);
  command.choice("--contrast", options.contrast, contrasts, "fastica: the measure of non-Gaussianity").under(heading);
  command.flag("--deflation", options.deflation, "fastica: one source at a time").under(heading);
  command.choice("--prior", options.prior, priors, "auxiva: the source model").under(heading);
  command.option("--frame", options.frame_seconds, "auxiva, ilrma, fastmnmf: the frame length")
      .between(0.004, 4)
      .shown_as("SECONDS")
      .under(heading);
  command.option("--bases", options.bases, "ilrma, fastmnmf: spectra for each source").between(1, 256).under(heading);
  command.option("--iterations", options.iterations, "Any named method").between(1, 1e6).under(heading);
}

void check_method_arguments(const Options& options) {
  const auto require = [&](bool given, const char* option, std::initializer_list<Method> methods) {
    if (!given || std::ranges::count(methods, options.method) != 0) return;
    throw UsageError(fmt::format("{} is not a setting of the method {}. Add, for one, --method {}", option,
                                 name_of(options.method), name_of(*methods.begin())));
  };
  using enum Method;
  require(options.layout != Layout::automatic, options.layout == Layout::room ? "--room" : "--tracks", {automatic});
  require(options.contrast != Options().contrast, "--contrast", {fastica, automatic});
  require(options.deflation, "--deflation", {fastica, automatic});
  require(options.prior != Options().prior, "--prior", {auxiva});
  require(options.frame_seconds != 0, "--frame", {auxiva, ilrma, fastmnmf});
  require(options.iterations != 0, "--iterations", {fastica, infomax, kurtosis, map, auxiva, ilrma, fastmnmf});
  require(options.bases != 0, "--bases", {ilrma, fastmnmf});
}

}  // namespace unmix::cli
