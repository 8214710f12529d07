#pragma once

#include "io/file.hpp"
#include "unmix/io.hpp"

/// A WAV file's markers: their places are in the chunk `cue `, and their texts and lengths in a list of type `adtl`.
namespace unmix::io {

std::vector<Marker> read_markers(const File& file);

/// Both chunks, or nothing. They cannot hold a marker past frame 2^32.
std::string marker_chunks(const std::vector<Marker>& markers);

}  // namespace unmix::io
