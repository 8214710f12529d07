#pragma once

#include "clock/placed_file.hpp"
#include "clock/tap.hpp"
#include "unmix/job.hpp"

namespace unmix {

/// The input of a job as one recording: its files on one clock at the lowest of their rates, cut to the part that was
/// asked for.
class Take final : public Recording {
 public:
  /// With `limited`, input past the stated limits is refused before it is decoded.
  Take(const Input& input, bool limited, const Progress& progress);

  const InputSummary& summary() const { return summary_; }
  const AudioFiles& files() const { return files_; }
  /// The files' names, for the start of a message.
  std::string name() const;
  /// Which file a channel comes from.
  int file_of(int channel) const { return locate(channel).first; }
  /// A channel as its file holds it, or on all of the common clock.
  Tap own_channel(int channel) const;
  Tap placed_channel(int channel) const;

  /// Whether the files had to be moved in time, and how: from common frames to a file's own, at the common rate.
  bool is_moved() const { return moved_; }
  const TimeMap& map_of(int file) const { return placed_[file].map(); }
  const Gaps& gaps_of(int file) const { return placed_[file].gaps(); }
  /// The common frame at which the take starts.
  Index start() const { return start_; }
  /// The first frame of a file that lies in the take, and the end, at the file's own rate or at the common one.
  std::pair<Index, Index> range_of(int file, int rate) const;

  /// The length and timecode of the take at the highest of the files' rates, or those of one file's part at its own.
  OutputShape shape() const;
  OutputShape shape_of(int file) const;

  int channels() const override { return summary_.channels; }
  Index frames() const override { return summary_.frames; }
  int rate() const override { return summary_.rate; }
  void read(Index first, MutableAudioView block) const override;

 private:
  std::pair<int, int> locate(int channel) const;

  AudioFiles files_;
  std::vector<PlacedFile> placed_;
  bool moved_ = false;
  InputSummary summary_;
  Index start_ = 0;
};

/// A take that is silent on every channel wherever one of its recorders was not running. A method that learned from
/// those stretches would take the missing microphone for a deaf one.
class Overlap final : public Recording {
 public:
  /// Only the files of `channels` count. If they have too little in common to learn from, nothing is hidden.
  Overlap(const Take& take, const std::vector<int>& channels);

  bool hides_anything() const { return !hidden_.empty(); }

  int channels() const override { return take_.channels(); }
  Index frames() const override { return take_.frames(); }
  int rate() const override { return take_.rate(); }
  void read(Index first, MutableAudioView block) const override;

 private:
  const Take& take_;
  Gaps hidden_;
};

}  // namespace unmix
