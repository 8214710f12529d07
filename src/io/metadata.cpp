#include "io/metadata.hpp"

#include <algorithm>
#include <cstring>
#include <sstream>

#include "io/ixml.hpp"
#include "io/markers.hpp"
#include "io/riff.hpp"

namespace unmix::io {
namespace {

std::string format_name(int format) {
  SF_FORMAT_INFO info{.format = format, .name = nullptr, .extension = nullptr};
  sf_command(nullptr, SFC_GET_FORMAT_INFO, &info, sizeof info);
  return info.name != nullptr ? info.name : "unknown";
}

/// libsndfile finds it in AIFF and CAF, but not in an RF64 after audio of an odd length.
std::string ixml_chunk(const File& file, const SoundFile& sound) {
  constexpr Index longest = 1 << 20;
  for (const RiffChunk& chunk : riff_chunks(file)) {
    if (chunk.id == "iXML") return file.read(chunk.offset, std::min(chunk.size, longest));
  }
  return sound.chunk("iXML", longest).bytes;
}

/// Field recorders fill the description with lines like `sSCENE=12A`. Those like `sTRK2=Boom` and `sFILENAME=T1.WAV`
/// would be false of another file.
std::string about_the_take(const std::string& description) {
  std::string kept;
  std::istringstream lines(description);
  for (std::string line; std::getline(lines, line);) {
    const bool about_file =
        line.find('=') != std::string::npos && (line.find("TRK") == 1 || line.find("FILENAME") == 1);
    if (!about_file) kept += lines.eof() ? line : line + '\n';
  }
  return kept;
}

}  // namespace

void read_metadata(const File& file, const SoundFile& sound, FileInfo& info) {
  info.channels = sound.info().channels;
  info.rate = sound.info().samplerate;
  const std::string container = format_name(sound.container());
  info.format = container.substr(0, container.find(" (")) + ", " + format_name(sound.encoding());
  read_ixml(ixml_chunk(file, sound), info);
  info.markers = read_markers(file);
  SF_BROADCAST_INFO broadcast{};
  if (sf_command(sound.handle(), SFC_GET_BROADCAST_INFO, &broadcast, sizeof broadcast) == SF_TRUE) {
    const auto text = [](const auto& field) { return std::string(field, strnlen(field, sizeof field)); };
    info.timecode = {std::uint64_t{broadcast.time_reference_high} << 32 | broadcast.time_reference_low,
                     text(broadcast.origination_date), text(broadcast.origination_time)};
    info.slate.description = about_the_take(text(broadcast.description));
    info.slate.originator = text(broadcast.originator);
  }
}

void set_broadcast_header(const SoundFile& sound, const OutputShape& shape) {
  if (!shape.timecode) return;
  SF_BROADCAST_INFO broadcast{};
  const auto set = [](auto& field, const std::string& text) { text.copy(field, sizeof field); };
  set(broadcast.description, shape.slate.description);
  set(broadcast.originator, shape.slate.originator);
  set(broadcast.origination_date, shape.timecode->date);
  set(broadcast.origination_time, shape.timecode->time);
  broadcast.time_reference_low = static_cast<std::uint32_t>(shape.timecode->frames_since_midnight);
  broadcast.time_reference_high = static_cast<std::uint32_t>(shape.timecode->frames_since_midnight >> 32);
  constexpr std::int16_t not_measured = 0x7FFF;  // EBU Tech 3285. Zero would claim 0 LUFS.
  broadcast.loudness_value = broadcast.loudness_range = broadcast.max_true_peak_level = not_measured;
  broadcast.max_momentary_loudness = broadcast.max_shortterm_loudness = not_measured;
  sf_command(sound.handle(), SFC_SET_BROADCAST_INFO, &broadcast, sizeof broadcast);
}

std::string trailing_chunks(const OutputShape& shape) {
  const std::string xml = ixml_of(shape);
  return (xml.empty() ? "" : riff_chunk("iXML", xml)) + marker_chunks(shape.markers);
}

}  // namespace unmix::io
