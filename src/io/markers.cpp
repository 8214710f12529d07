#include "io/markers.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "io/riff.hpp"

namespace unmix::io {
namespace {

using Numbered = std::map<std::uint32_t, Marker>;

constexpr std::size_t point_bytes = 24;

void read_points(std::string_view cue, Numbered& markers) {
  for (std::size_t at = 4, left = number_at(cue, 0); left > 0 && at + point_bytes <= cue.size(); at += point_bytes) {
    // Some programs fill in only the position in the order of play.
    const std::uint32_t offset = number_at(cue, at + 20);
    markers[number_at(cue, at)].frame = offset != 0 ? offset : number_at(cue, at + 4);
    --left;
  }
}

void read_texts(std::string_view list, Numbered& markers) {
  if (!list.starts_with("adtl")) return;
  for (std::size_t at = 4; at + 12 <= list.size();) {
    const std::string_view id = list.substr(at, 4);
    const std::string_view body = list.substr(at + 8, number_at(list, at + 4));
    at += 8 + body.size() + body.size() % 2;
    const auto found = markers.find(number_at(body, 0));
    if (body.size() < 4 || found == markers.end()) continue;
    const std::string_view text = body.substr(0, body.find('\0', 4)).substr(4);
    if (id == "labl") found->second.label = text;
    if (id == "note") found->second.note = text;
    if (id == "ltxt") found->second.frames = number_at(body, 4);
  }
}

}  // namespace

std::vector<Marker> read_markers(const File& file) {
  const auto body_of = [&](const RiffChunk& chunk) {
    return file.read(chunk.offset, std::min<Index>(chunk.size, 1 << 22));
  };
  const std::vector<RiffChunk> chunks = riff_chunks(file);
  const auto cue = std::ranges::find(chunks, "cue ", &RiffChunk::id);
  if (cue == chunks.end()) return {};
  Numbered numbered;
  read_points(body_of(*cue), numbered);
  for (const RiffChunk& chunk : chunks) {
    if (chunk.id == "LIST" || chunk.id == "list") read_texts(body_of(chunk), numbered);
  }
  std::vector<Marker> markers;
  for (auto& entry : numbered) markers.push_back(std::move(entry.second));
  std::ranges::stable_sort(markers, {}, &Marker::frame);
  return markers;
}

std::string marker_chunks(const std::vector<Marker>& markers) {
  std::string points;
  std::string texts;
  for (const Marker& marker : markers) {
    if (marker.frame < 0 || marker.frame + marker.frames > std::numeric_limits<std::uint32_t>::max()) continue;
    const std::string number = bytes_of(points.size() / point_bytes + 1);
    points += number + bytes_of(marker.frame) + "data" + std::string(8, '\0') + bytes_of(marker.frame);
    if (marker.frames > 0)
      texts += riff_chunk("ltxt", number + bytes_of(marker.frames) + "rgn " + std::string(8, '\0'));
    if (!marker.label.empty()) texts += riff_chunk("labl", number + marker.label + '\0');
    if (!marker.note.empty()) texts += riff_chunk("note", number + marker.note + '\0');
  }
  if (points.empty()) return "";
  return riff_chunk("cue ", bytes_of(points.size() / point_bytes) + points) +
         (texts.empty() ? "" : riff_chunk("LIST", "adtl" + texts));
}

}  // namespace unmix::io
