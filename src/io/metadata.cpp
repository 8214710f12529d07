#include "io/metadata.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace unmix::io {
namespace {

std::string format_name(int format) {
  SF_FORMAT_INFO info{.format = format, .name = nullptr, .extension = nullptr};
  sf_command(nullptr, SFC_GET_FORMAT_INFO, &info, sizeof info);
  return info.name != nullptr ? info.name : "unknown";
}

/// The content of the first such element, which is then taken off the front of `xml`.
std::optional<std::string_view> take_element(std::string_view& xml, std::string_view tag) {
  const std::size_t open = xml.find(fmt::format("<{}>", tag));
  const std::size_t close = xml.find(fmt::format("</{}>", tag), open);
  if (close == std::string_view::npos) return std::nullopt;
  const std::string_view content = xml.substr(0, close).substr(open + tag.size() + 2);
  xml.remove_prefix(close);
  return content;
}

std::string element_text(std::string_view xml, std::string_view tag) {
  constexpr std::array<std::pair<std::string_view, char>, 5> entities{
      {{"&lt;", '<'}, {"&gt;", '>'}, {"&amp;", '&'}, {"&quot;", '"'}, {"&apos;", '\''}}};
  std::string text;
  for (std::string_view rest = take_element(xml, tag).value_or(""); !rest.empty();) {
    const auto* entity = std::ranges::find_if(entities, [&](const auto& one) { return rest.starts_with(one.first); });
    text += entity == entities.end() ? rest[0] : entity->second;
    rest.remove_prefix(entity == entities.end() ? 1 : entity->first.size());
  }
  return text;
}

std::vector<std::string> track_names(std::string_view xml, int channels) {
  std::vector<std::string> names;
  while (const auto track = take_element(xml, "TRACK")) {
    const long number = std::strtol(element_text(*track, "INTERLEAVE_INDEX").c_str(), nullptr, 10);
    if (number < 1 || number > channels) continue;
    names.resize(channels);
    names[number - 1] = element_text(*track, "NAME");
  }
  return names;
}

}  // namespace

void read_metadata(const SoundFile& sound, FileInfo& info) {
  info.channels = sound.info().channels;
  info.rate = sound.info().samplerate;
  const std::string container = format_name(sound.container());
  info.format = container.substr(0, container.find(" (")) + ", " + format_name(sound.encoding());
  info.track_names = track_names(sound.chunk("iXML", 1 << 20).bytes, info.channels);
  SF_BROADCAST_INFO broadcast{};
  if (sf_command(sound.handle(), SFC_GET_BROADCAST_INFO, &broadcast, sizeof broadcast) == SF_TRUE) {
    const auto text = [](const auto& field) { return std::string(field, strnlen(field, sizeof field)); };
    info.timecode = {std::uint64_t{broadcast.time_reference_high} << 32 | broadcast.time_reference_low,
                     text(broadcast.origination_date), text(broadcast.origination_time)};
  }
}

}  // namespace unmix::io
