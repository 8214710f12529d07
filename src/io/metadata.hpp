#pragma once

#include "io/sound_file.hpp"
#include "unmix/io.hpp"

namespace unmix::io {

/// The channels, the rate, the format's name, the timecode, the slate, the track names and the markers.
/// `sound` is open on `file`.
void read_metadata(const File& file, const SoundFile& sound, FileInfo& info);

/// Makes a WAV output a Broadcast WAV, if it has a timecode. Call it before any audio is written.
void set_broadcast_header(const SoundFile& sound, const OutputShape& shape);

/// The iXML and the markers, as the chunks that follow a WAV output's audio.
std::string trailing_chunks(const OutputShape& shape);

}  // namespace unmix::io
