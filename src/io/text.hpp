#pragma once

#include <string>
#include <string_view>

/// The text in files' metadata, whatever the locale.
namespace unmix::io {

std::string_view trimmed(std::string_view text, std::string_view unwanted = " \t\r\n");
/// Of the letters of ASCII only.
std::string lower_case(std::string text);

void append_utf8(std::string& text, char32_t letter);
/// Up to the first NUL. What is not UTF-8 is taken for Latin-1, which older recorders and editors write.
std::string as_utf8(std::string_view bytes);

}  // namespace unmix::io
