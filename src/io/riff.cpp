#include "io/riff.hpp"

#include <algorithm>

namespace unmix::io {
namespace {

constexpr std::uint32_t size_is_in_ds64 = 0xFFFFFFFF;
constexpr Index ds64_body = 20;  // The file's size, and then the audio's.

bool is_rf64(std::string_view magic) { return magic == "RF64" || magic == "BW64"; }

}  // namespace

std::vector<RiffChunk> riff_chunks(const File& file) {
  const std::string magic = file.read(0, 4);
  const bool w64 = magic == "riff";
  if (magic != "RIFF" && !is_rf64(magic) && !w64) return {};
  const Index header_bytes = w64 ? 24 : 8;
  const Index alignment = w64 ? 8 : 2;
  constexpr std::size_t most_chunks = 1000;
  std::vector<RiffChunk> chunks;
  for (Index at = w64 ? 40 : 12; chunks.size() < most_chunks;) {
    const std::string header = file.read(at, header_bytes);
    const std::string id = header.substr(0, 4);
    if (std::ssize(header) < header_bytes || std::ranges::any_of(id, [](char c) { return c < ' ' || c > '~'; })) break;
    std::uint64_t size = w64 ? number_at<std::uint64_t>(header, 16) - header_bytes : number_at(header, 4);
    if (is_rf64(magic) && size == size_is_in_ds64) size = number_at<std::uint64_t>(file.read(ds64_body, 16), 8);
    at += header_bytes;
    chunks.push_back({id, at, static_cast<Index>(std::min<std::uint64_t>(size, file.size() - at))});
    at += (chunks.back().size + alignment - 1) / alignment * alignment;
  }
  return chunks;
}

std::vector<Amendment> header_amendments(const File& file) {
  const std::string magic = file.read(0, 4);
  std::vector<Amendment> amendments;
  if (is_rf64(magic)) {
    // It does not know the name BW64, and in RF64 it does not step over padding.
    amendments.push_back({0, "RF64" + bytes_of(size_is_in_ds64)});
    for (const auto& [id, offset, size] : riff_chunks(file)) {
      if (size % 2 != 0 && id != "data") amendments.push_back({offset - 4, bytes_of(size + 1)});
    }
  } else if (magic == "riff") {
    // In W64 it takes every extensible format for integers. The true tag is the start of the subformat.
    for (const auto& [id, offset, size] : riff_chunks(file)) {
      if (id == "fmt " && size >= 40 && file.read(offset, 2) == "\xFE\xFF") {
        amendments.push_back({offset, file.read(offset + 24, 2)});
      }
    }
  }
  return amendments;
}

std::string riff_chunk(std::string_view id, std::string_view body) {
  return std::string(id).append(bytes_of(body.size())).append(body).append(body.size() % 2, '\0');
}

void append_chunks(const File& file, std::string_view chunks) {
  if (chunks.empty()) return;
  const Index end = file.size() + file.size() % 2;
  file.write(end, chunks.data(), std::ssize(chunks));
  const Index size = end + std::ssize(chunks) - 8;
  const bool large = is_rf64(file.read(0, 4));
  const std::string field = large ? bytes_of<std::uint64_t>(size) : bytes_of(std::min<Index>(size, size_is_in_ds64));
  file.write(large ? ds64_body : 4, field.data(), std::ssize(field));
}

}  // namespace unmix::io
