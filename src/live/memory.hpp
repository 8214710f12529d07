#pragma once

#include <deque>
#include <optional>

#include "diagnosis/excerpt.hpp"
#include "live/plan.hpp"

namespace unmix {

/// What the live learner learns from: the last few seconds, and the last words of each source that has paused.
/// Its size is bounded.
class LiveMemory {
 public:
  explicit LiveMemory(const LivePlan& plan) : plan_(plan) {}

  /// Takes the next piece of the stream. Returns false, and drops it, unless two microphones have sound in it.
  bool add(AudioView piece);

  /// All that it holds, oldest first and at the learner's rate; nothing if that cannot be separated.
  std::optional<Excerpt> excerpt() const;

  /// If the newest audio in the excerpt plainly holds `sources` by itself, nobody has paused, and any older words come
  /// from a place that has been left. Drops those, and returns whether there were any.
  bool forget_those_who_left(const Excerpt& excerpt, int sources);

  /// Takes the sources in the excerpt, to know whose words each piece holds.
  void note(AudioView sources);

 private:
  struct Kept {
    Audio audio;
    Index number = 0;        ///< Its place in the stream.
    std::vector<int> alive;  ///< The channels that have sound.
    bool last_words = false;
  };

  std::vector<int> microphones() const;

  LivePlan plan_;
  std::deque<Kept> pieces_;
  Index count_ = 0;
};

}  // namespace unmix
