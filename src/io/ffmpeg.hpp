#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/file.hpp"
#include "unmix/io.hpp"

namespace unmix::io {

constexpr const char* how_to_install_ffmpeg = "install ffmpeg, as with: sudo apt install ffmpeg";

/// The command with which a person can make one WAV of these files, joined end to end.
std::string conversion_advice(const std::vector<std::filesystem::path>& files);

/// The programs ffprobe and ffmpeg on a borrowed file. They are given its descriptor and never its name, and may open
/// nothing else.
class Ffmpeg {
 public:
  /// Looks at the file's streams.
  explicit Ffmpeg(const File& file);

  bool is_installed() const { return installed_; }
  /// Whether the file is of a known format, with or without sound.
  bool knows_format() const { return !format_.empty(); }
  bool finds_audio() const { return !streams_.empty(); }
  /// Whether it is an MP4 or MOV without the index that is written last.
  bool lacks_index() const;

  /// Sets the format, the channels, the rate and the track names, and notes what is done to make the streams fit.
  void describe(FileInfo& info) const;

  struct Decoded {
    std::shared_ptr<const Recording> samples;  ///< Null if it failed.
    bool damaged = false;
    std::string failure;
  };
  /// All the audio streams side by side. Where the file tells the time, what is damaged becomes silence.
  Decoded decode(int rate, bool known_damaged = false) const;

 private:
  struct Stream {
    int index = 0;
    std::string codec;
    std::string title;
    int channels = 0;
    int rate = 0;
    double start_seconds = 0;
    double seconds = 0;  // Only MP4 and MOV state it exactly.
    bool has_exact_times = true;
    bool names_speakers = false;
  };

  std::vector<std::string> decoding_command(int rate, bool damaged) const;

  const File& file_;
  bool installed_ = false;
  std::string format_;
  std::string complaints_;
  std::vector<Stream> streams_;
  int undecodable_streams_ = 0;
};

}  // namespace unmix::io
