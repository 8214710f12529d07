#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "io/results_folder.hpp"
#include "io/sound_file.hpp"
#include "unmix/audio.hpp"

namespace unmix::io {

/// Records sound that cannot be had again, as a float WAV file for each channel. The files are visible and valid from
/// the first block on, and stay however the program ends. Where earlier files have their names, they grow beside those
/// as `take_N_NAME`, and replace them only on `commit`.
class Take {
 public:
  /// `paths` were claimed in `folder`.
  Take(ResultsFolder& folder, const std::vector<std::filesystem::path>& paths, int rate);

  void write(AudioView block);
  /// Gives the files their own names. Throws `Error` if that would replace what came after the take began.
  void commit();

  /// Where the files with any sound in them are now.
  std::vector<std::filesystem::path> files() const;

 private:
  /// Removes itself if it gets no sound.
  struct Track {
    Track(const std::filesystem::path& own_path, const std::string& prefix, int rate);
    Track(const Track&) = delete;
    Track& operator=(const Track&) = delete;
    ~Track();

    std::filesystem::path destination;
    std::filesystem::file_time_type earlier_time;  ///< Of what was at the destination.
    std::filesystem::path path;
    File file;
    SoundFile sound;
    bool is_empty = true;
  };

  ResultsFolder& folder_;
  std::deque<Track> tracks_;
};

}  // namespace unmix::io
