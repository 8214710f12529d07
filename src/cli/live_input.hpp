#pragma once

#include <filesystem>
#include <optional>

#include "cli/raw_pcm.hpp"
#include "unmix/io.hpp"
#include "unmix/playback.hpp"

namespace unmix::cli {

/// A microphone array, a pipe or a file.
class LiveInput {
 public:
  struct Setup {
    std::filesystem::path file;
    RawFormat raw = RawFormat::none;
    std::string device;
    int channels = 0;
    int rate = 0;

    bool is_device() const { return file.empty() && raw == RawFormat::none; }
  };
  LiveInput(const Setup& setup, double buffer_seconds);

  int channels() const { return channels_; }
  int rate() const { return rate_; }
  /// 0 if that is not known.
  Index frames() const { return file_ ? file_->frames() : 0; }
  int overruns() const { return microphone_ ? microphone_->overruns() : 0; }

  /// Returns how many frames there were: 0 at the end. After Ctrl-C it still gives what was captured until then.
  Index read(MutableAudioView block);

 private:
  RawFormat raw_;
  int channels_;
  int rate_;
  Index position_ = 0;
  std::optional<Index> end_;  ///< Once it is known.
  std::optional<Microphone> microphone_;
  std::optional<AudioFile> file_;
};

}  // namespace unmix::cli
