#pragma once

#include "unmix/audio.hpp"

/// Headerless, interleaved samples in the machine's byte order, as arecord and aplay have them.
namespace unmix::cli {

enum class RawFormat { none, s16, s32, f32 };

/// Fills `block` from standard input, and returns the number of frames: fewer at the end, or after Ctrl-C.
Index read_raw(RawFormat format, MutableAudioView block);

/// Writes to standard output at once. Integers saturate. Returns false if the reader has gone.
bool write_raw(RawFormat format, AudioView block);

}  // namespace unmix::cli
