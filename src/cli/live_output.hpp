#pragma once

#include "cli/raw_pcm.hpp"
#include "io/results_folder.hpp"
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
  /// `input_file` is never overwritten. `frames` is 0 if that is not known.
  LiveOutput(const Setup& setup, const LiveSeparator& separator, const std::filesystem::path& input_file, Index frames);

  /// Returns false if the pipe's reader has gone.
  bool write(AudioView sources);
  void commit();

 private:
  RawFormat raw_;
  Index to_skip_;
  std::optional<io::ResultsFolder> folder_;
  std::vector<std::filesystem::path> paths_;
  std::vector<AudioWriter> writers_;
};

}  // namespace unmix::cli
