#pragma once

#include "cli/live_input.hpp"
#include "cli/raw_pcm.hpp"
#include "io/results_folder.hpp"
#include "io/take.hpp"
#include "unmix/io.hpp"
#include "unmix/live.hpp"

namespace unmix::cli {

/// The files and the pipe. Both get the sources with the delay removed.
class LiveOutput {
 public:
  struct Setup {
    std::filesystem::path folder;
    bool force = false;
    RawFormat raw = RawFormat::none;
  };
  /// `frames` is 0 if that is not known.
  LiveOutput(const Setup& setup, const LiveSeparator& separator, const LiveInput::Setup& input, Index frames);

  /// Returns false if the pipe's reader has gone.
  bool write(AudioView sources);
  /// Replaces any earlier results, unless there was no sound.
  void commit();
  /// After a failure: names the files that hold what was captured until then.
  void tell_what_is_kept() const;

 private:
  RawFormat raw_;
  Index to_skip_;
  bool is_empty_ = true;
  std::optional<io::ResultsFolder> folder_;
  std::vector<std::filesystem::path> paths_;
  std::optional<io::Take> take_;      ///< From a device or a pipe, whose sound cannot be had again.
  std::vector<AudioWriter> writers_;  ///< From a file: all or nothing.
};

}  // namespace unmix::cli
