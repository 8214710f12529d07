#pragma once

#include <string_view>

#include "unmix/io.hpp"

/// iXML, in which field recorders describe a take. Many write it carelessly, with a bare & for one, so it is read
/// leniently and not by an XML parser.
namespace unmix::io {

/// Sets the slate's fields and the track names. The number of channels must be known.
void read_ixml(std::string_view bytes, FileInfo& info);

/// Empty if there is nothing to say.
std::string ixml_of(const OutputShape& shape);

}  // namespace unmix::io
