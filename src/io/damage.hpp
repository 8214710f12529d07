#pragma once

#include "io/sound_file.hpp"

/// Where a header and its file disagree, which libsndfile passes over in silence.
namespace unmix::io {

/// Whether the header promises more audio than there is. The sizes that programs write
/// into a pipe, where they cannot know the true one, promise nothing.
bool promises_more(const File& file, const SoundFile& sound, Index bytes_present);

/// Whether the bytes from `position` on, which the header does not count as audio, are audio all the same
/// and not metadata or padding.
bool is_hidden_audio(const File& file, Index position);

}  // namespace unmix::io
