#include <fmt/core.h>

#include "io/decoding.hpp"
#include "io/metadata.hpp"
#include "unmix/error.hpp"
#include "unmix/io.hpp"

namespace unmix {
namespace {

using io::File;
using io::SoundFile;

void read_header(const SoundFile& sound, FileInfo& info, const HeaderCheck& check) {
  io::read_metadata(sound, info);
  if (check) check(info);
}

/// Copies a pipe into a file. A stream that is going to be refused is refused before it fills the disk.
File copy_of_stream(const File& stream, FileInfo& info, const HeaderCheck& check) {
  constexpr Index longest_header = 16 << 20;
  File copy = File::temporary();
  Buffer<char> bytes(1 << 18);
  Index size = 0;
  while (const Index count = stream.read_next(bytes.data(), std::ssize(bytes))) {
    copy.write(size, bytes.data(), count);
    size += count;
    if (size < longest_header || size - count >= longest_header) continue;
    const SoundFile sound(copy, SFM_READ, {});
    if (sound.open_error() == SF_ERR_UNRECOGNISED_FORMAT) io::refuse_format(sound, info);
    if (sound.handle() != nullptr) read_header(sound, info, check);
  }
  return copy;
}

}  // namespace

AudioFile::AudioFile(const std::filesystem::path& path, const HeaderCheck& check) {
  File file = File::open(path);
  info_.path = path;
  info_.name = file.name();
  if (!file.is_regular()) file = copy_of_stream(file, info_, check);
  if (file.size() == 0) throw Error(fmt::format("{} is empty", info_.name));
  const SoundFile sound(file, SFM_READ, {});
  if (sound.handle() == nullptr) io::refuse_format(sound, info_);
  read_header(sound, info_, check);
  samples_ = io::samples_of(file, sound, info_);
  info_.frames = samples_->frames();
}

Audio read_audio(const std::filesystem::path& path) {
  const AudioFile file(path);
  return file.excerpt(0, file.frames());
}

}  // namespace unmix
