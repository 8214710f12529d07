#include "io/joins.hpp"

#include <sndfile.h>

#include <algorithm>

namespace unmix::io {
namespace {

using namespace std::string_view_literals;

constexpr auto nowhere = std::string_view::npos;
constexpr auto ogg_stream_start = "OggS\0\2\0\0\0\0\0\0\0\0"sv;
constexpr Index own_header = 256;

bool has_mpeg_sync(std::string_view bytes) {
  return bytes.size() > 1 && bytes[0] == '\xFF' && (bytes[1] & 0xE0) == 0xE0;
}

/// An encoder starts with a frame that holds no sound: a header, perhaps a checksum, zeros, and then this word.
std::size_t find_length_frame(std::string_view bytes, std::string_view word) {
  for (std::size_t at = bytes.find(word); at != nowhere; at = bytes.find(word, at + 1)) {
    for (const std::size_t length : {13, 21, 36}) {
      if (at >= length && has_mpeg_sync(bytes.substr(at - length)) &&
          bytes.find_first_not_of('\0', at - length + 6) == at) {
        return at - length;
      }
    }
  }
  return nowhere;
}

std::size_t find_start(std::string_view bytes, int container) {
  if (container == SF_FORMAT_OGG) return bytes.find(ogg_stream_start);
  if (container == SF_FORMAT_FLAC) return std::min(bytes.find("fLaC\0\0\0\x22"sv), bytes.find("fLaC\x80\0\0\x22"sv));
  return std::min(find_length_frame(bytes, "Xing"), find_length_frame(bytes, "Info"));
}

}  // namespace

Index next_stream(const File& file, Index origin, int container) {
  if (container != SF_FORMAT_MPEG && container != SF_FORMAT_OGG && container != SF_FORMAT_FLAC) return file.size();
  constexpr Index step = 1 << 16;
  constexpr Index longest_mark = 40;
  for (Index at = origin + own_header; at < file.size(); at += step) {
    const std::size_t start = find_start(file.read(at, step + longest_mark), container);
    if (start != nowhere) return at + static_cast<Index>(start);
  }
  return file.size();
}

bool has_parallel_streams(const File& file) {
  const std::string head = file.read(0, own_header);
  return head.starts_with(ogg_stream_start) && head.find(ogg_stream_start, 1) != nowhere;
}

Index after_tags(const File& file, Index position) {
  constexpr Index header_bytes = 10;
  for (std::string head; std::ssize(head = file.read(position, header_bytes)) == header_bytes;) {
    if (head.starts_with("TAG")) {
      position += 128;
    } else if (head.starts_with("ID3")) {
      Index size = 0;
      for (const char seven_bits : head.substr(6)) size = size << 7 | (seven_bits & 0x7F);
      position += header_bytes + size;
    } else {
      break;
    }
  }
  return position;
}

bool is_mpeg_frame(const File& file, Index position) { return has_mpeg_sync(file.read(position, 2)); }

}  // namespace unmix::io
