#include "cli/live_output.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/messages.hpp"
#include "cli/signals.hpp"

namespace unmix::cli {
namespace {

void tell_written(const std::vector<std::filesystem::path>& paths) {
  for (const auto& path : paths) say(fmt::format("Wrote {}", path.string()));
}

}  // namespace

LiveOutput::LiveOutput(const Setup& setup, const LiveSeparator& separator, const LiveInput::Setup& input, Index frames)
    : raw_(setup.raw), to_skip_(separator.delay_frames()) {
  if (setup.folder.empty()) return;
  const std::filesystem::path input_file = input.raw == RawFormat::none ? input.file : "-";
  folder_.emplace(setup.folder, setup.force, std::vector{input_file}, "");
  for (int source = 1; source <= separator.sources(); ++source) {
    paths_.push_back(folder_->claim(fmt::format("source_{}.wav", source)));
  }
  if (input.file.empty()) {
    take_.emplace(*folder_, paths_, separator.rate());
  } else {
    for (const auto& path : paths_) writers_.emplace_back(path, OutputShape{1, frames, separator.rate()});
  }
}

bool LiveOutput::write(AudioView sources) {
  const Index skipped = std::min(to_skip_, sources.frames());
  to_skip_ -= skipped;
  sources = sources.slice(skipped, sources.frames() - skipped);
  if (sources.frames() > 0) is_empty_ = false;
  if (take_) take_->write(sources);
  for (int source = 0; source < std::ssize(writers_); ++source) writers_[source].write(sources.channel(source));
  return raw_ == RawFormat::none || write_raw(raw_, sources);
}

void LiveOutput::commit() {
  if (!folder_) return;
  if (is_empty_ && was_interrupted()) return;
  if (is_empty_) throw Error("the input ended before any sound came, so nothing was recorded");
  if (take_) {
    take_->commit();
  } else {
    for (std::size_t index = 0; index < paths_.size(); ++index) folder_->add(paths_[index], writers_[index].finish());
    folder_->commit([&] { std::ranges::for_each(writers_, &AudioWriter::commit); });
  }
  tell_written(paths_);
}

void LiveOutput::tell_what_is_kept() const {
  if (take_) tell_written(take_->files());
}

}  // namespace unmix::cli
