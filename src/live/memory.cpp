#include "live/memory.hpp"

#include "room/count.hpp"
#include "unmix/resample.hpp"

namespace unmix {
namespace {

using Eigen::ArrayXd;

// More would separate a little better, and follow a talker who moves that much later.
constexpr Index recent_pieces = 8;
constexpr Index last_word_pieces = 4;

// The newest pieces in which a source is about as loud, and as prominent, as it gets.
std::vector<Index> last_words(const ArrayXd& powers, const ArrayXd& totals) {
  const auto usual_peak = [&](ArrayXd values) {
    const Index rank = std::min<Index>(1, values.size() - 1);
    std::nth_element(values.begin(), values.begin() + rank, values.end(), std::greater());
    return values[rank];
  };
  const ArrayXd shares = powers / totals;
  const double least_power = usual_peak(powers) * 0.3;
  const double least_share = usual_peak(shares) * 0.4;
  std::vector<Index> found;
  for (Index i = powers.size() - 1; i >= 0 && std::ssize(found) < last_word_pieces; --i) {
    if (powers[i] >= least_power && shares[i] >= least_share) found.push_back(i);
  }
  return found;
}

bool is_constant(std::span<const float> samples) {
  return std::ranges::adjacent_find(samples, std::not_equal_to()) == samples.end();
}

}  // namespace

bool LiveMemory::add(AudioView piece) {
  const Index number = count_++;
  std::vector<int> alive;
  for (int m = 0; m < piece.channels(); ++m) {
    if (!is_constant(piece[m])) alive.push_back(m);
  }
  if (alive.size() < 2) return false;
  pieces_.push_back({Audio(piece), number, alive});
  for (Index i = std::ssize(pieces_) - recent_pieces - 1; i >= 0; --i) {
    if (!pieces_[i].last_words) pieces_.erase(pieces_.begin() + i);
  }
  return true;
}

// Those that have sound all through the memory, or else those that have it now; of too many, some from all around.
std::vector<int> LiveMemory::microphones() const {
  std::vector<int> alive = pieces_.back().alive;
  std::erase_if(alive, [&](int m) {
    return std::ranges::any_of(pieces_, [&](const Kept& kept) { return !std::ranges::binary_search(kept.alive, m); });
  });
  if (std::ssize(alive) < std::max(2, plan_.options.sources)) alive = pieces_.back().alive;
  if (std::ssize(alive) <= plan_.microphones) return alive;
  const auto first = std::ranges::find(alive, plan_.options.reference) - alive.begin();
  std::vector<int> some(plan_.microphones);
  for (std::size_t i = 0; i < some.size(); ++i)
    some[i] = alive[(first + i * alive.size() / some.size()) % alive.size()];
  std::ranges::sort(some);
  return some;
}

std::optional<Excerpt> LiveMemory::excerpt() const {
  if (pieces_.size() < 2) return {};
  Audio joined = Audio::uninitialised(plan_.channels, std::ssize(pieces_) * plan_.piece, plan_.rate);
  const Index frames = plan_.piece / plan_.rate_factor;
  std::vector<Piece> runs;
  for (Index i = 0; i < std::ssize(pieces_); ++i) {
    copy_frames(pieces_[i].audio, 0, joined.slice(i * plan_.piece, plan_.piece));
    if (i == 0 || pieces_[i].number != pieces_[i - 1].number + 1) runs.push_back({i * frames, 0});
    runs.back().frames += frames;
  }
  if (plan_.rate_factor > 1) joined = resample(joined, plan_.rate / plan_.rate_factor);
  const MemoryRecording recording(joined);
  const Diagnosis diagnosis = examine(recording, {.channels = microphones()});
  if (!diagnosis.obstacle.empty()) return {};
  return join_pieces(recording, diagnosis, {}, runs, true);
}

bool LiveMemory::forget_those_who_left(const Excerpt& excerpt, int sources) {
  constexpr double plain_odds = 3;
  if (std::ssize(pieces_) <= recent_pieces) return false;
  // A talker who is heard this lately has last words enough among the recent pieces.
  const Index frames =
      std::min(excerpt.audio.frames(), (recent_pieces - last_word_pieces + 1) * plan_.piece / plan_.rate_factor);
  const AudioView newest = excerpt.microphones().slice(excerpt.audio.frames() - frames, frames);
  if (sources < 2 || !(odds_of_count(newest, sources, plan_.options.seed) > plain_odds)) return false;
  pieces_.erase(pieces_.begin(), pieces_.end() - recent_pieces);
  return true;
}

void LiveMemory::note(AudioView sources) {
  const Index frames = sources.frames() / std::ssize(pieces_);
  const Eigen::ArrayXXd powers =
      Eigen::ArrayXXd::NullaryExpr(std::ssize(pieces_), sources.channels(), [&](Index i, Index k) {
        return 1e-30 + Eigen::VectorXf::Map(&sources[static_cast<int>(k)][i * frames], frames).squaredNorm();
      });
  for (Kept& kept : pieces_) kept.last_words = false;
  for (const auto& source : powers.colwise()) {
    for (const Index i : last_words(source, powers.rowwise().sum())) pieces_[i].last_words = true;
  }
}

}  // namespace unmix
