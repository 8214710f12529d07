#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace unmix::cli {

/// A key is its character, or one of these.
enum Key : int { key_up = 256, key_down, key_right, key_left };

/// Takes over the terminal: keys arrive as they are pressed, and a panel is redrawn in place on standard error.
/// The terminal is put back on every way out, signals and Ctrl-Z included. Make one at a time.
class Console {
 public:
  /// Whether a person is there: standard input and error are a terminal, and the program is in the foreground.
  static bool is_available();

  Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  /// The next key, without waiting.
  std::optional<int> key();
  /// Whether enough time has passed for another `draw` to be seen.
  bool wants_drawing() const { return std::chrono::steady_clock::now() > next_drawing_; }
  /// If the terminal is too short, it shows the lines around `focus`, and the last.
  void draw(const std::vector<std::string>& lines, std::size_t focus);

 private:
  std::string typed_;
  std::chrono::steady_clock::time_point next_drawing_;
};

}  // namespace unmix::cli
