#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "unmix/recording.hpp"
#include "unmix/resample.hpp"

namespace unmix {

/// When a recorder started, as a Broadcast WAV file states it.
struct Timecode {
  std::uint64_t frames_since_midnight = 0;
  std::string date;  ///< yyyy-mm-dd, or empty.
  std::string time;  ///< hh:mm:ss, or empty.
};

/// What a field recorder noted about a take.
struct Slate {
  std::string description;  ///< From the Broadcast WAV header, like the next.
  std::string originator;
  std::map<std::string, std::string> fields;  ///< By their names in iXML: SCENE, TAKE, TIMECODE_RATE and so on.
};

/// A cue marker, or a region.
struct Marker {
  Index frame = 0;
  Index frames = 0;  ///< A region's length.
  std::string label{};
  std::string note{};

  bool operator==(const Marker&) const = default;
};

/// What a file holds, as found by reading it and not as its header claims.
struct FileInfo {
  std::filesystem::path path;
  std::string name;  ///< For messages: the path, or "standard input".
  std::string format;
  int channels = 0;
  Index frames = 0;
  int rate = 0;
  std::optional<Timecode> timecode;
  std::vector<std::string> track_names;  ///< One for each channel, or none.
  std::vector<std::string> notes;        ///< Damage that was found, and what was done about it.
  Slate slate{};
  std::vector<Marker> markers{};
  int ffmpeg_streams = 0;  ///< How many audio streams make up the channels, if it is a format that needs ffmpeg.
};

/// Called with a file's header before any audio is decoded; `frames` is not yet known. Throw to refuse the file.
using HeaderCheck = std::function<void(const FileInfo&)>;

/// A file in any format that libsndfile reads, or that the program ffmpeg does, which is then run; `-` is standard
/// input. Pipes and compressed formats are decoded once into a nameless temporary file, so memory does not grow with
/// duration. Throws `Error` if it cannot be read.
class AudioFile final : public Recording {
 public:
  explicit AudioFile(const std::filesystem::path& path, const HeaderCheck& check = {});

  const FileInfo& info() const { return info_; }
  int channels() const override { return info_.channels; }
  Index frames() const override { return info_.frames; }
  int rate() const override { return info_.rate; }
  void read(Index first, MutableAudioView block) const override { samples_->read(first, block); }

 private:
  FileInfo info_;
  std::shared_ptr<const Recording> samples_;
};

/// Of files of unequal rates: the highest keeps all their sound, and the lowest is the band that they all share.
enum class CommonRate { highest, lowest };

/// Files side by side, as the channels of one recording that is as long as the longest.
class AudioFiles final : public Recording {
 public:
  explicit AudioFiles(const std::vector<std::filesystem::path>& paths, const HeaderCheck& check = {},
                      CommonRate common = CommonRate::highest);

  const std::vector<FileInfo>& files() const { return files_; }
  const AudioFile& file(int index) const { return *originals_[index]; }
  /// One file alone, at the common rate.
  const Recording& part(int file) const { return *parts_[file]; }
  /// Each file's notes, and what was done to make the files fit together.
  const std::vector<std::string>& notes() const { return notes_; }

  int channels() const override { return channels_; }
  Index frames() const override { return frames_; }
  int rate() const override { return rate_; }
  void read(Index first, MutableAudioView block) const override;

 private:
  std::vector<FileInfo> files_;
  std::vector<std::shared_ptr<const AudioFile>> originals_;
  std::vector<std::shared_ptr<const Recording>> parts_;
  std::vector<std::string> notes_;
  int channels_ = 0;
  Index frames_ = 0;
  int rate_ = 0;
};

/// A whole file in memory. Use `AudioFile` to learn of any damage as well.
Audio read_audio(const std::filesystem::path& path);

/// WAV in three encodings, and 24-bit FLAC. Only `float32` holds samples above full scale.
enum class Format { float32, pcm16, pcm24, flac };

/// ".wav" or ".flac".
const char* extension(Format format);

/// Everything about an output but its samples.
struct OutputShape {
  int channels = 1;
  Index frames = 0;  ///< At most; chooses between WAV and RF64. 0 means unknown, and gives RF64 only if needed.
  int rate = 0;
  Format format = Format::float32;
  std::optional<Timecode> timecode{};  ///< This and the rest go into WAV files only.
  Slate slate{};                       ///< Its description and originator are written only with a timecode.
  std::vector<std::string> track_names{};
  std::vector<Marker> markers{};
};

/// Writes a file block by block. The file appears, whole, on `commit`; until then `path` is untouched.
/// Integers saturate and never wrap. Every call throws `Error` if it cannot write.
class AudioWriter {
 public:
  AudioWriter(const std::filesystem::path& path, const OutputShape& shape);
  AudioWriter(AudioWriter&&) noexcept;
  AudioWriter& operator=(AudioWriter&&) noexcept;
  ~AudioWriter();

  void write(AudioView block, float gain = 1);
  /// Completes the file under a hidden name, which it returns, so that several files can be committed together.
  std::filesystem::path finish();
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The gain, at most 1, with which a signal whose largest magnitude is `peak` fits the format.
float gain_to_fit(float peak, Format format);

/// Writes a whole file, or nothing. Returns the gain that was needed to keep integers from clipping: normally 1.
/// Throws `Error` if a sample is NaN or infinite.
float write_audio(const std::filesystem::path& path, AudioView audio, Format format = Format::float32);

/// Writes a whole file of text or bytes, or nothing.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// For a program that is about to die of a signal: removes every unfinished output, and blocks any later one.
void abandon_outputs();

}  // namespace unmix
