#pragma once

#include <optional>

#include "job/take.hpp"

namespace unmix {

/// One audio file of a job's results.
struct TrackPlan {
  static constexpr int none = -1;

  std::filesystem::path path;
  int first_output = none;  ///< Among the model's outputs. With none, the track is a copy of the microphone's file.
  int channels = 1;
  int microphone = none;  ///< Whose file's rate, length and timeline it has. With none, those of the whole take.
};

/// Takes a microphone's cleaned sound from the common clock back to the clock and rate of its own file. Only what was
/// taken out of the sound makes the trip, so the voice itself is never interpolated, and audio that has no place on the
/// common clock, or in its band, comes through as it was.
class OwnTimeline {
 public:
  OwnTimeline(const Take& take, int microphone);

  /// Takes the next frames of the take, and returns the file's frames that are ready.
  Audio process(AudioView cleaned);
  Audio flush();

 private:
  Audio removed_until(Index end);
  Audio own_less(AudioView removed);

  Tap own_;
  Tap placed_;
  const TimeMap& to_own_;
  TimeMap to_common_;
  Resampler to_own_rate_;
  Audio removed_;     // On the common clock, up to `received_`.
  Index received_;    // A frame of the common clock.
  Index warped_ = 0;  // Frames of the file's clock at the common rate.
  Index warp_end_ = 0;
  Index sent_ = 0;  // Frames of the file.
  Index first_ = 0;
  Index end_ = 0;
};

/// Takes the model's outputs block by block, and writes one track of them.
class Track {
 public:
  Track(const TrackPlan& plan, const Take& take, Format format, float gain);

  void write(AudioView outputs);
  /// Returns where the finished file can be read until `commit`.
  std::filesystem::path finish();
  void commit() { writer_.commit(); }
  /// The largest magnitude before the gain; measured only for integer formats.
  float peak() const { return peak_; }

 private:
  void store(AudioView block);

  TrackPlan plan_;
  const Take& take_;
  OutputShape shape_;
  float gain_;
  float peak_ = 0;
  Index written_ = 0;
  std::optional<OwnTimeline> timeline_;
  std::optional<Resampler> resampler_;
  AudioWriter writer_;
};

}  // namespace unmix
