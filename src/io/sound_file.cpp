#include "io/sound_file.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/process_lock.hpp"

namespace unmix::io {

template <class Transfer>
sf_count_t SoundFile::transfer(void* self, const Transfer& bytes_moved) {
  auto& sound = *static_cast<SoundFile*>(self);
  try {
    const Index count = bytes_moved(sound.file_, sound.position_);
    sound.position_ += count;
    return count;
  } catch (...) {  // An exception must not pass through C.
    if (!sound.failure_) sound.failure_ = std::current_exception();
    return 0;
  }
}

SoundFile::SoundFile(const File& file, int mode, SF_INFO info, Index origin, Index end)
    : file_(file), info_(info), mode_(mode), origin_(origin), end_(end), position_(origin) {
  if (mode == SFM_READ && origin == 0) amendments_ = header_amendments(file);
  SF_VIRTUAL_IO io{};
  io.get_filelen = [](void* self) -> sf_count_t {
    const auto& sound = *static_cast<SoundFile*>(self);
    return sound.end() - sound.origin_;
  };
  io.tell = [](void* self) -> sf_count_t {
    const auto& sound = *static_cast<SoundFile*>(self);
    return sound.position_ - sound.origin_;
  };
  io.seek = [](sf_count_t offset, int whence, void* self) -> sf_count_t {
    auto& sound = *static_cast<SoundFile*>(self);
    // The MPEG decoder would guess a length from the size, and stop there.
    if (whence == SEEK_END && sound.mode_ == SFM_READ) return sound.told_size_;
    const Index base = whence == SEEK_CUR ? sound.position_ : whence == SEEK_END ? sound.end() : sound.origin_;
    if (offset > far_past_any_file - base || offset < sound.origin_ - base) return -1;
    sound.position_ = base + offset;
    return sound.position_ - sound.origin_;
  };
  io.read = [](void* bytes, sf_count_t count, void* self) {
    const auto& sound = *static_cast<SoundFile*>(self);
    count = std::min<Index>(count, sound.end_ - sound.position_);
    return transfer(self, [&](const File&, Index position) {
      return sound.read_amended(position, static_cast<char*>(bytes), count);
    });
  };
  io.write = [](const void* bytes, sf_count_t count, void* self) {
    return transfer(self, [&](const File& to, Index position) { return to.write(position, bytes, count), count; });
  };
  // The library keeps the reason for a failed open in a global.
  const ProcessLock<SoundFile> lock;
  handle_ = sf_open_virtual(&io, mode, &info_, this);
  if (handle_ != nullptr) return;
  open_error_ = sf_error(nullptr);
  if (mode != SFM_READ) return;
  // libsndfile 1.2.2 counts the frames of an MP3 that states no length, and for that a seek must not fail.
  told_size_ = 0;
  position_ = origin;
  info_ = info;
  handle_ = sf_open_virtual(&io, mode, &info_, this);
}

SoundFile::~SoundFile() {
  if (handle_ != nullptr) sf_close(handle_);
}

Index SoundFile::end() const { return std::min(end_, file_.size()); }

Index SoundFile::read_amended(Index position, char* bytes, Index count) const {
  count = file_.read(position, bytes, count);
  for (const auto& [offset, amended] : amendments_) {
    const Index end = std::min(offset + std::ssize(amended), position + count);
    for (Index at = std::max(offset, position); at < end; ++at) bytes[at - position] = amended[at - offset];
  }
  return count;
}

SoundFile::Chunk SoundFile::chunk(std::string_view id, unsigned limit) const {
  SF_CHUNK_INFO wanted{};
  wanted.id_size = id.copy(wanted.id, id.size());
  const SF_CHUNK_ITERATOR* place = sf_get_chunk_iterator(handle_, &wanted);
  if (place == nullptr || sf_get_chunk_size(place, &wanted) != 0) return {};
  Chunk found{wanted.datalen, std::string(std::min(wanted.datalen, limit), '\0')};
  wanted.datalen = found.bytes.size();
  wanted.data = found.bytes.data();
  if (!found.bytes.empty()) sf_get_chunk_data(place, &wanted);
  return found;
}

std::string SoundFile::log() const {
  std::array<char, 4096> text{};
  sf_command(handle_, SFC_GET_LOG_INFO, text.data(), text.size());
  return text.data();
}

void SoundFile::check() const {
  if (failure_) std::rethrow_exception(failure_);
}

void SoundFile::close() {
  sf_close(std::exchange(handle_, nullptr));
  check();
}

}  // namespace unmix::io
