#pragma once

#include <sndfile.h>

#include <exception>
#include <string>

#include "io/file.hpp"
#include "io/riff.hpp"

namespace unmix::io {

/// libsndfile on a `File`. All input and output passes through here, because the library itself hides failed writes.
class SoundFile {
 public:
  static constexpr Index far_past_any_file = Index{1} << 60;

  /// The library is shown the bytes from `origin` to `end`. A file that it cannot open leaves `handle()` null.
  SoundFile(const File& file, int mode, SF_INFO info, Index origin = 0, Index end = far_past_any_file);
  SoundFile(const SoundFile&) = delete;
  SoundFile& operator=(const SoundFile&) = delete;
  ~SoundFile();

  SNDFILE* handle() const { return handle_; }
  const SF_INFO& info() const { return info_; }
  int container() const { return info_.format & SF_FORMAT_TYPEMASK; }
  int encoding() const { return info_.format & SF_FORMAT_SUBMASK; }
  /// The library's error number from opening.
  int open_error() const { return open_error_; }
  /// The byte that the library would read next.
  Index position() const { return position_; }

  struct Chunk {
    Index size = -1;  ///< As its header states it. Negative if there is no such chunk.
    std::string bytes;
  };
  /// With at most `limit` of its bytes.
  Chunk chunk(std::string_view id, unsigned limit) const;
  /// What the library noted as it read the header.
  std::string log() const;

  /// Throws the first failure to read or write, if there was one.
  void check() const;
  void close();

 private:
  Index end() const;
  Index read_amended(Index position, char* bytes, Index count) const;
  template <class Transfer>
  static sf_count_t transfer(void* self, const Transfer& bytes_moved);

  const File& file_;
  SF_INFO info_;
  int mode_;
  Index origin_;
  Index end_;
  Index position_;
  Index told_size_ = -1;  ///< What a reader gets from a seek to the end.
  std::vector<Amendment> amendments_;
  std::exception_ptr failure_;
  SNDFILE* handle_ = nullptr;
  int open_error_ = 0;
};

}  // namespace unmix::io
