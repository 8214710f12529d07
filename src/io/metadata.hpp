#pragma once

#include "io/sound_file.hpp"
#include "unmix/io.hpp"

namespace unmix::io {

/// The channels, the rate, the format's name, the timecode and the track names.
void read_metadata(const SoundFile& sound, FileInfo& info);

}  // namespace unmix::io
