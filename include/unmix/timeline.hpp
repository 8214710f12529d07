#pragma once

#include <vector>

#include "unmix/buffer.hpp"

namespace unmix {

/// A source that sounds, and from where.
struct Presence {
  int source = 0;
  int place = 0;  ///< Which of that source's places, counted from 0. Only someone who moves has more than one.
  bool operator==(const Presence&) const = default;
};

/// A stretch of a recording in which nothing changes.
struct Segment {
  Index first = 0;  ///< Frames of the recording.
  Index end = 0;
  std::vector<Presence> active;  ///< In a conversation, those who talk. Otherwise every source.
  std::vector<int> untrusted;    ///< The microphones that are off, muted or knocked, counted from 0.
  bool operator==(const Segment&) const = default;
};

/// Who sounds when, and from where. It belongs to one recording, which its segments cover in order, while a `Model`
/// belongs to the room.
using Timeline = std::vector<Segment>;

}  // namespace unmix
