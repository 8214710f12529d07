#include "clock/time_map.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/numbers.hpp"
#include "core/process_lock.hpp"
#include "kernels/interpolate.hpp"

namespace unmix {
namespace {

constexpr Index taps = kernels::interpolation_taps;
constexpr Index run = kernels::interpolation_run;
constexpr Index taps_before = taps / 2 - 1;

/// Windowed sinc filters that look a fraction of a frame ahead, from -1/4 to 5/4: a run's phase may move past a frame.
class FractionalDelays {
 public:
  FractionalDelays() : filters_((phases * 3 / 2 + 1) * taps) {
    using std::numbers::pi;
    for (Index row = 0; row * taps < std::ssize(filters_); ++row) {
      std::array<double, taps> filter{};
      for (Index tap = 0; tap < taps; ++tap) {
        const double x = static_cast<double>(tap - taps_before) + 0.25 - static_cast<double>(row) / phases;
        const double window =
            std::exp(7.5 * (std::sqrt(1 - square(x / (taps / 2.0 + 0.5))) - 1));  // Close to Kaiser's.
        filter[tap] = x == 0 ? 1 : window * std::sin(pi * x) / (pi * x);
      }
      const double gain = std::accumulate(filter.begin(), filter.end(), 0.0);
      for (Index tap = 0; tap < taps; ++tap) filters_[row * taps + tap] = static_cast<float>(filter[tap] / gain);
    }
  }

  const float* at(double fraction) const { return &filters_[std::lrint((fraction + 0.25) * phases) * taps]; }

 private:
  static constexpr Index phases = 1024;
  Buffer<float> filters_;
};

const FractionalDelays& shared_delays() {
  const ProcessLock<FractionalDelays> lock;
  static const auto& delays = *new FractionalDelays;  // Never destroyed: another thread may outlive main.
  return delays;
}

Index floor_of(double value) { return static_cast<Index>(std::floor(value)); }
Index ceil_of(double value) { return static_cast<Index>(std::ceil(value)); }

void warp_piece(const TimeMap::Piece& piece, const Recording& from, Index first, MutableAudioView block) {
  const auto place = [&](Index frame) { return piece.at(static_cast<double>(frame)); };
  if (piece.slope == 1 && place(first) == std::floor(place(first))) return from.read(floor_of(place(first)), block);
  const FractionalDelays& delays = shared_delays();
  // Runs start at fixed frames, so that a sample does not depend on the block that it is read in.
  const Index start = first - (first & (run - 1));
  const Index frames = round_up(first + block.frames() - start, run);
  const Index origin = floor_of(place(start));
  const Audio in = from.excerpt(origin - taps_before, floor_of(place(start + frames - run)) - origin + run + taps);
  Buffer<float> out(frames);
  for (int channel = 0; channel < block.channels(); ++channel) {
    for (Index at = 0; at < frames; at += run) {
      const double position = place(start + at);
      const double fraction = position - std::floor(position);
      kernels::interpolate_run(&in[channel][floor_of(position) - origin], delays.at(fraction),
                               delays.at(fraction + (piece.slope - 1) * run), &out[at]);
    }
    std::copy_n(&out[first - start], block.frames(), block[channel].begin());
  }
}

}  // namespace

TimeMap TimeMap::shift(Index offset, Index frames) {
  TimeMap map;
  map.append({static_cast<double>(offset), static_cast<double>(offset + frames), 0, 1});
  return map;
}

void TimeMap::append(Piece piece) {
  if (!pieces_.empty()) {
    const Piece& last = pieces_.back();
    const double overlap = (last.at(last.end) - piece.to_begin) / piece.slope;
    // Rounding alone must not open a gap that a frame can fall into.
    const double begin = overlap > 1e-3 ? piece.begin + overlap : piece.begin;
    const double joined = begin < last.end + 1e-3 ? last.end : begin;
    piece = {joined, piece.end, piece.at(joined), piece.slope};
  }
  if (piece.end > piece.begin) pieces_.push_back(piece);
}

double TimeMap::at(double frame) const {
  if (pieces_.empty()) return 0;
  const auto after = std::ranges::upper_bound(pieces_, frame, {}, &Piece::begin);
  return after == pieces_.begin() ? after->to_begin : (after - 1)->at(std::min(frame, (after - 1)->end));
}

TimeMap TimeMap::inverse() const {
  TimeMap map;
  for (const Piece& piece : pieces_) map.append({piece.to_begin, piece.at(piece.end), piece.begin, 1 / piece.slope});
  return map;
}

TimeMap TimeMap::then(const TimeMap& next) const {
  TimeMap map;
  for (const Piece& piece : pieces_) {
    for (const Piece& other : next.pieces_) {
      const double begin = &piece == &pieces_.front() ? other.begin : std::max(other.begin, piece.to_begin);
      const double end = &piece == &pieces_.back() ? other.end : std::min(other.end, piece.at(piece.end));
      const auto before = [&](double frame) { return piece.begin + (frame - piece.to_begin) / piece.slope; };
      if (begin < end) map.append({before(begin), before(end), other.at(begin), piece.slope * other.slope});
    }
  }
  return map;
}

void TimeMap::warp(const Recording& from, Index first, MutableAudioView block) const {
  constexpr Index in_cache = 16384;
  const Index end = first + block.frames();
  Index done = first;
  const auto silence_until = [&](Index frame) {
    copy_frames({}, 0, block.slice(done - first, frame - done));
    done = frame;
  };
  for (auto piece = std::ranges::upper_bound(pieces_, static_cast<double>(first), {}, &Piece::end);
       piece != pieces_.end() && done < end; ++piece) {
    silence_until(std::clamp(ceil_of(piece->begin), done, end));
    for (const Index until = std::min(ceil_of(piece->end), end); done < until;) {
      const Index count = std::min(in_cache, until - done);
      warp_piece(*piece, from, done, block.slice(done - first, count));
      done += count;
    }
  }
  silence_until(end);
}

}  // namespace unmix
