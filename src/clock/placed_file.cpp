#include "clock/placed_file.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"

namespace unmix {
namespace {

Index fade_frames(int rate) { return rate / 50 + 1; }

}  // namespace

void fade_around(const Gaps& gaps, int rate, Index first, MutableAudioView block) {
  const Index fade = fade_frames(rate);
  for (const auto& [begin, end] : gaps) {
    for (Index frame = std::max(first, begin - fade); frame < std::min(first + block.frames(), end + fade); ++frame) {
      const float gain =
          smooth_step(static_cast<double>(std::max(begin - frame, frame - end)) / static_cast<double>(fade));
      for (int channel = 0; channel < block.channels(); ++channel) block[channel][frame - first] *= gain;
    }
  }
}

PlacedFile::PlacedFile(const Recording& file, TimeMap map, Index frames)
    : file_(&file), map_(std::move(map)), frames_(frames) {
  Index covered = 0;
  const auto resume_at = [&](Index frame) {
    if (frame - covered > fade_frames(rate())) gaps_.emplace_back(covered, frame);
  };
  for (const TimeMap::Piece& piece : map_.pieces()) {
    resume_at(std::llround(piece.begin));
    covered = std::llround(piece.end);
  }
  resume_at(frames);
}

void PlacedFile::read(Index first, MutableAudioView block) const {
  map_.warp(*file_, first, block);
  fade_around(gaps_, rate(), first, block);
}

}  // namespace unmix
