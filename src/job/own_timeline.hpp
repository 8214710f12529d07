#pragma once

#include "job/aligned_input.hpp"

namespace unmix {

/// Takes a microphone's cleaned sound from the common clock back to the clock and rate of its own file. Only what was
/// taken out of the sound makes the trip, so the voice itself is never interpolated, and audio that has no place on the
/// common clock, or in its band, comes through as it was.
class OwnTimeline {
 public:
  /// `frames` is the length of the result, which may go past the end of a file that was not moved.
  /// With `shares_treble`, the band that only this file holds is not kept whole: see `process`.
  OwnTimeline(const AlignedInput& input, int microphone, Index frames, bool shares_treble);

  /// Takes the next frames of the input, and returns the file's frames that are ready. If the treble is shared, a
  /// second channel says how much of it to keep at each frame, from 0 to 1.
  Audio process(AudioView cleaned);
  Audio flush();

 private:
  Audio removed_until(Index end);
  Audio own_less(AudioView removed);

  OneChannel own_;
  OneChannel placed_;
  TimeMap to_own_;
  TimeMap to_common_;
  Resampler to_own_rate_;
  // On the common clock, up to `received_`: the sound to subtract, and perhaps the share of the file to take out first.
  Audio removed_;
  Index received_;    // A frame of the common clock.
  Index warped_ = 0;  // Frames of the file's clock at the common rate.
  Index warp_end_ = 0;
  Index sent_ = 0;  // Frames of the file.
  Index first_ = 0;
  Index end_ = 0;
};

}  // namespace unmix
