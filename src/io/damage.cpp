#include "io/damage.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstring>

namespace unmix::io {
namespace {

bool is_placeholder(Index size) { return size >= 0xFFFFFFF0 || (size >= 0x7F000000 && size <= 0x80000000); }

/// The first number after the last `label`, or 0.
Index number_after(const std::string& text, std::string_view label) {
  const std::size_t digit = text.find_first_of("0123456789", text.rfind(label));
  return digit == std::string::npos ? 0 : std::strtoll(&text[digit], nullptr, 10);
}

/// In lines like "SSND : 640008 (should be 636009)".
bool logs_a_short_chunk(const std::string& log, Index bytes_present) {
  const std::string_view mark = " (should be ";
  for (std::size_t at = log.find(mark); at != std::string::npos; at = log.find(mark, at + 1)) {
    const Index promised = std::strtoll(&log[log.rfind(' ', at - 1) + 1], nullptr, 10);
    const Index found = std::strtoll(&log[at + mark.size()], nullptr, 10);
    if (promised > std::max(found, bytes_present) && (promised >> 32 != 0 || !is_placeholder(promised))) return true;
  }
  return false;
}

}  // namespace

bool promises_more(const File& file, const SoundFile& sound, Index bytes_present) {
  const Index frames = sound.info().frames;
  switch (sound.container()) {
    case SF_FORMAT_WAV:
    case SF_FORMAT_WAVEX: {
      const Index promised = sound.chunk("data", 0).size;
      return promised > bytes_present && !is_placeholder(promised);
    }
    case SF_FORMAT_NIST:
      return number_after(file.read(0, 1024), "sample_count") > frames;
    // For the other containers only the library's log tells.
    case SF_FORMAT_OGG:
      return sound.log().find("lacks an end-of-stream bit") != std::string::npos;
    case SF_FORMAT_VOC:
      return sound.log().find("Seems to be a truncated file") != std::string::npos;
    case SF_FORMAT_AVR:
    case SF_FORMAT_MPC2K:
      return number_after(sound.log(), "Frames") > frames;
    case SF_FORMAT_MAT4:
    case SF_FORMAT_MAT5:
      return number_after(sound.log(), "Cols") > frames;
    case SF_FORMAT_WVE:
      return number_after(sound.log(), "Data length") > frames;
    default:
      return logs_a_short_chunk(sound.log(), bytes_present);
  }
}

bool is_hidden_audio(const File& file, Index position) {
  const Index left = file.size() - position;
  if (left < 256) return false;
  const std::string head = file.read(position, 16);
  for (int padding = 0; padding < 8; ++padding) {
    const std::string_view id = std::string_view(head).substr(padding, 4);
    for (const char* known : {"ID3", "id3", "TAG", "APET", "LIST", "list", "junk", "levl", "bext", "iXML", "RIFF"}) {
      if (id.starts_with(known)) return false;
    }
    std::uint32_t size = 0;
    std::memcpy(&size, &head[padding + 4], sizeof size);
    const bool named = std::ranges::all_of(id, [](unsigned char c) { return std::isalnum(c) || c == ' ' || c == '_'; });
    if (padding < 2 && named && std::min(size, __builtin_bswap32(size)) <= left) return false;
  }
  // Recorders reserve space as zeros.
  constexpr Index step = 1 << 16;
  for (Index at = position; at < position + left; at += step) {
    if (file.read(at, step).find_first_not_of('\0') != std::string::npos) return true;
  }
  return false;
}

}  // namespace unmix::io
