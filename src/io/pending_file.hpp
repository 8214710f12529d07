#pragma once

#include <filesystem>
#include <functional>

#include "io/file.hpp"

namespace unmix::io {

/// A file that grows under a hidden name beside `path`, in folders that are made as needed.
/// Unless it is committed it vanishes, with those folders. If it replaces a file, it gets that file's owner and mode.
class PendingFile {
 public:
  explicit PendingFile(std::filesystem::path path);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const std::filesystem::path& hidden_path() const { return hidden_path_; }
  File& file() { return file_; }
  /// If it will replace a file, waits until it is on the disk, so that a power cut cannot take both.
  void close();
  /// Writes the whole content at once, and closes the file.
  void finish(std::string_view bytes);
  /// Moves the file, which is closed by now, into place.
  void commit();

 private:
  void create();

  std::filesystem::path path_;
  std::filesystem::path hidden_path_;
  File file_{-1, ""};
};

/// Runs `commits` so that `abandon_outputs` happens before all of them or after all of them.
void commit_together(const std::function<void()>& commits);

}  // namespace unmix::io
