#include "io/text.hpp"

#include <bit>

namespace unmix::io {
namespace {

bool is_utf8(std::string_view bytes) {
  int awaited = 0;
  for (const unsigned char byte : bytes) {
    const int ones = std::countl_one(byte);
    if ((ones == 1) != (awaited > 0) || ones > 4) return false;
    awaited = ones > 1 ? ones - 1 : awaited - ones;
  }
  return awaited == 0;
}

}  // namespace

std::string_view trimmed(std::string_view text, std::string_view unwanted) {
  text = text.substr(0, text.find_last_not_of(unwanted) + 1);
  return text.empty() ? text : text.substr(text.find_first_not_of(unwanted));
}

std::string lower_case(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

void append_utf8(std::string& text, char32_t letter) {
  const int more = letter < 0x80 ? 0 : letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
  text += static_cast<char>(more == 0 ? letter : 0xFF80 >> more | letter >> 6 * more);
  for (int left = more - 1; left >= 0; --left) text += static_cast<char>(0x80 | (letter >> 6 * left & 0x3F));
}

std::string as_utf8(std::string_view bytes) {
  bytes = bytes.substr(0, bytes.find('\0'));
  if (is_utf8(bytes)) return std::string(bytes);
  std::string text;
  for (const unsigned char byte : bytes) append_utf8(text, byte);
  return text;
}

}  // namespace unmix::io
