#pragma once

#include <string>
#include <string_view>

#include "unmix/options.hpp"

namespace unmix::cli {

/// With a question mark for each control character but the tab and the new line.
std::string printable(std::string_view text);

/// A line on standard error. Control characters, which a file's name may hold, cannot reach the terminal.
void say(std::string_view message);

/// A result on standard output, likewise, ending in a new line. Throws `Error` if it cannot be written.
void print(std::string_view text);

/// Such as "1:05".
std::string clock_time(double seconds);

/// A bar with the time remaining, if standard error is a terminal and the job is slow. `say` and `print` erase it.
Progress progress_bar(bool quiet);
void erase_bar();

}  // namespace unmix::cli
