#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.hpp"

/// The chunks of WAV and its 64-bit kin, for what libsndfile misreads or does not carry.
namespace unmix::io {

struct RiffChunk {
  std::string id;
  Index offset = 0;  ///< Of its body.
  Index size = 0;    ///< Without padding, and no more than the file holds.
};

/// Those of a WAV, RF64, BW64 or W64 file, as far as they make sense. Any other file has none.
std::vector<RiffChunk> riff_chunks(const File& file);

/// Bytes that libsndfile is shown in place of a file's own.
struct Amendment {
  Index offset = 0;
  std::string bytes;
};

/// What puts a valid header into terms that libsndfile understands.
std::vector<Amendment> header_amendments(const File& file);

/// With its header and its padding.
std::string riff_chunk(std::string_view id, std::string_view body);
/// Adds chunks after the audio of a finished WAV or RF64 file. libsndfile's own header has room for only 50 kB.
void append_chunks(const File& file, std::string_view chunks);

/// What lies past the end of `bytes` counts as 0.
template <class Number = std::uint32_t>
Number number_at(std::string_view bytes, std::size_t at) {
  Number number = 0;
  if (at < bytes.size()) std::memcpy(&number, &bytes[at], std::min(sizeof number, bytes.size() - at));
  return number;
}

template <class Number = std::uint32_t>
std::string bytes_of(std::uint64_t value) {
  const auto number = static_cast<Number>(value);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

}  // namespace unmix::io
