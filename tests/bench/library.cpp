// bench_library JOB FILE [FILE]: prints the least seconds that a call of the C++ library takes.
#include <fmt/format.h>
#include <malloc.h>

#include <cstdio>
#include <map>
#include <optional>

#include "stopwatch.hpp"
#include "unmix/io.hpp"
#include "unmix/job.hpp"
#include "unmix/score.hpp"
#include "unmix/separate.hpp"

int main(int count, char** words) {
  using namespace unmix;
  if (count < 3) return 2;
  // Freed memory is kept for the next run, as it comes to be in a Python process.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  const std::string job = words[1];
  const char* last_file = words[count - 1];
  const Audio audio = job == "read" || job == "inspect" ? Audio() : read_audio(words[2]);
  const Audio estimates = job == "score" ? read_audio(last_file) : Audio();
  std::optional<Model> model;
  if (job == "apply") model = separate(audio.slice(0, std::min<Index>(audio.frames(), 12 * audio.rate()))).model;
  if (job == "directions") model = separate(audio, {.strength = 0}).model;
  const std::map<std::string, std::function<void()>> jobs{
      {"separate", [&] { separate(audio); }},
      {"unfiltered", [&] { separate(audio, {.strength = 0}); }},
      {"apply", [&] { apply(model.value(), audio.view()); }},
      {"directions", [&] { find_directions(model.value(), MemoryRecording(audio)); }},
      {"inspect", [&] { inspect_files({.files = {last_file}}); }},
      {"fastica", [&] { separate(audio, {.method = Method::fastica}); }},
      {"score", [&] { score(audio, estimates); }},
      {"read", [&] { read_audio(last_file); }},
      {"write", [&] { std::remove(last_file), write_audio(last_file, audio); }},  // Replacing would sync.
  };
  fmt::print("{}\n", bench::least_seconds(jobs.at(job)));
}
