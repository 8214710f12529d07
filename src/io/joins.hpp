#pragma once

#include "io/file.hpp"

/// MP3, Ogg and FLAC files can be joined end to end, by `cat` or by a recorder. libsndfile reads only the first.
namespace unmix::io {

/// Where the stream after the one at `origin` begins, or else the file's size. `container` is libsndfile's.
Index next_stream(const File& file, Index origin, int container);

/// Whether it is an Ogg file whose streams run side by side, and not one after another.
bool has_parallel_streams(const File& file);

/// The first byte from `position` on that is in no ID3 tag.
Index after_tags(const File& file, Index position);

/// Whether an MPEG frame starts there.
bool is_mpeg_frame(const File& file, Index position);

}  // namespace unmix::io
