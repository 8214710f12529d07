#pragma once

#include <span>
#include <string>
#include <string_view>

namespace unmix::report {

/// Elements that hold data for the page's script. Nothing in the data can end them.
std::string json_element(std::string_view id, std::string_view json);
std::string bytes_element(std::string_view id, std::string_view bytes);
/// As 16 bits, low byte first. The samples lie within full scale.
std::string audio_element(std::string_view id, std::span<const float> samples);

/// The files of page/ as one document, around the elements in `data`.
std::string assemble_page(std::string_view data);

}  // namespace unmix::report
