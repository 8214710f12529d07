#include "clock/split_take.hpp"

#include <algorithm>

#include "clock/pair_signature.hpp"
#include "clock/seam.hpp"

namespace unmix {
namespace {

bool timecode_runs_on(const FileInfo& earlier, const FileInfo& later) {
  if (!earlier.timecode || !later.timecode) return false;
  const std::uint64_t day = std::uint64_t{86400} * earlier.rate;
  return (earlier.timecode->frames_since_midnight + earlier.frames) % day ==
         later.timecode->frames_since_midnight % day;
}

std::string without_numbers(const FileInfo& file) {
  std::string name = file.path.filename();
  std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
  return name;
}

class PartFinder {
 public:
  PartFinder(const AudioFiles& files, const Alignment& alignment)
      : files_(files), alignment_(alignment), signatures_(files.files().size()) {}

  bool follows(int first, int second) {
    const FileInfo& earlier = files_.files()[first];
    const FileInfo& later = files_.files()[second];
    const auto kind = [](const FileInfo& file) { return std::tie(file.channels, file.rate, file.format); };
    if (kind(earlier) != kind(later) || earlier.track_names != later.track_names) return false;
    if (alignment_.groups[first] == Alignment::no_group) return false;  // It was not compared with the others.
    if (timecode_runs_on(earlier, later)) return true;
    if (were_heard_together(first, second)) return false;

    const bool numbered = without_numbers(earlier) == without_numbers(later);
    const auto place = [](const FileInfo& file) { return std::pair(file.name.size(), file.name); };
    if (numbered && place(later) < place(earlier)) return false;
    constexpr double beyond_chance = 15;
    constexpr double plausible = -8;  // A cut in a pause is no evidence either way.
    const double seam = seam_evidence(files_.file(first), files_.file(second));
    if (seam > beyond_chance) return true;
    // Lossy coding spoils the seam. Stems through one stereo reverberator are alike, but not numbered and unequal.
    const bool is_plausible = seam > plausible || (numbered && earlier.frames != later.frames);
    return is_plausible && have_same_microphones(first, second);
  }

 private:
  bool were_heard_together(int first, int second) const {
    const double end = alignment_.clocks[first].start_seconds + files_.file(first).seconds();
    return alignment_.groups[first] == alignment_.groups[second] && alignment_.clocks[second].start_seconds < end - 1;
  }

  bool have_same_microphones(int first, int second) {
    const int pairs = std::min(files_.file(first).channels() - 1, 7);
    for (int pair = 0; pair < pairs; ++pair) {
      for (const int file : {first, second}) {
        if (std::ssize(signatures_[file]) == pair) signatures_[file].emplace_back(files_.file(file), pair);
      }
      if (signatures_[first][pair].resembles(signatures_[second][pair])) return true;
    }
    return false;
  }

  const AudioFiles& files_;
  const Alignment& alignment_;
  std::vector<std::vector<PairSignature>>
      signatures_;  // Of each file's neighbouring channels, as far as they were needed.
};

}  // namespace

std::vector<int> consecutive_parts(const AudioFiles& files, const Alignment& alignment) {
  const int count = static_cast<int>(files.files().size());
  PartFinder finder(files, alignment);
  std::vector<std::vector<int>> followers(count);
  for (int first = 0; first < count; ++first) {
    for (int step = 1; step < count; ++step) {
      if (finder.follows(first, (first + step) % count)) followers[first].push_back((first + step) % count);
    }
  }
  std::vector<int> longest;
  for (int first = 0; first < count; ++first) {
    std::vector<int> parts{first};
    const auto is_new = [&](int file) { return std::ranges::count(parts, file) == 0; };
    while (std::ranges::any_of(followers[parts.back()], is_new)) {
      parts.push_back(*std::ranges::find_if(followers[parts.back()], is_new));
    }
    if (parts.size() > std::max<std::size_t>(longest.size(), 1)) longest = parts;
  }
  return longest;
}

}  // namespace unmix
