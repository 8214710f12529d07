#include "cli/live_output.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/messages.hpp"

namespace unmix::cli {

LiveOutput::LiveOutput(const Setup& setup, const LiveSeparator& separator, const std::filesystem::path& input_file,
                       Index frames)
    : raw_(setup.raw), to_skip_(separator.delay_frames()) {
  if (setup.folder.empty()) return;
  folder_.emplace(setup.folder, setup.force, std::vector{input_file}, "");
  for (int source = 1; source <= separator.sources(); ++source) {
    paths_.push_back(folder_->claim(fmt::format("source_{}.wav", source)));
    writers_.emplace_back(paths_.back(), OutputShape{1, frames, separator.rate()});
  }
}

bool LiveOutput::write(AudioView sources) {
  const Index skipped = std::min(to_skip_, sources.frames());
  to_skip_ -= skipped;
  sources = sources.slice(skipped, sources.frames() - skipped);
  for (int source = 0; source < std::ssize(writers_); ++source) writers_[source].write(sources.channel(source));
  return raw_ == RawFormat::none || write_raw(raw_, sources);
}

void LiveOutput::commit() {
  if (!folder_) return;
  for (std::size_t index = 0; index < paths_.size(); ++index) folder_->add(paths_[index], writers_[index].finish());
  folder_->commit([&] { std::ranges::for_each(writers_, &AudioWriter::commit); });
  for (const auto& path : paths_) say(fmt::format("Wrote {}", path.string()));
}

}  // namespace unmix::cli
