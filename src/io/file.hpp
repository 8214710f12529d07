#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "unmix/buffer.hpp"

namespace unmix::io {

/// An open file, read and written by position so that threads can share it. Failures throw `Error` with its name.
class File {
 public:
  /// Takes over the result of the system call that opened it.
  File(int descriptor, std::string name);
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  /// `-` is standard input.
  static File open(const std::filesystem::path& path);
  /// A file with no name in the folder for temporary files. The system removes it however the program ends.
  static File temporary();
  /// A new file at `path` that is meant to become `destination`, with the owner and mode of what is there now.
  /// Its descriptor is negative if `path` is taken.
  static File create(const std::filesystem::path& path, const std::filesystem::path& destination);

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  bool is_regular() const;
  Index size() const;

  /// Returns how many bytes there were, which is `count` unless the file ends first.
  Index read(Index position, void* bytes, Index count) const;
  std::string read(Index position, Index count) const;
  /// For pipes: whatever comes next, or 0 at the end.
  Index read_next(void* bytes, Index count) const;
  void write(Index position, const void* bytes, Index count) const;
  /// Waits until what was written would survive a power cut.
  void sync() const;
  /// Makes `is_held` true for this file, in every process, until it is closed.
  void hold() const;
  /// Some file systems report a failed write only here.
  void close();

 private:
  int descriptor_;
  std::string name_;
};

/// Whether anything has this name, even a link that leads nowhere.
bool is_there(const std::filesystem::path& path);
bool is_held(const std::filesystem::path& path);
/// `File::sync` for a closed file, or for the names in a folder.
void sync(const std::filesystem::path& path);

/// Throws `Error` with the system's reason for the last failure: "cannot ACTION NAME: reason".
[[noreturn]] void throw_system_error(std::string_view action, std::string_view name);

}  // namespace unmix::io
