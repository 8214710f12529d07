#pragma once

#include <memory>

#include "io/sound_file.hpp"
#include "unmix/io.hpp"

namespace unmix::io {

/// All the audio that the file holds, whatever its header says. Any damage gets a note in `info`.
/// `sound` is open on `file`, which may be moved from.
std::shared_ptr<const Recording> samples_of(File& file, const SoundFile& sound, FileInfo& info);

void note_damage(FileInfo& info, Index frames);

}  // namespace unmix::io
