#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/file.hpp"

namespace unmix::io {

/// What a program left behind.
struct Finished {
  bool succeeded = false;
  std::string printed;        ///< The first megabyte of its standard output.
  std::string complaints;     ///< And of its standard error.
  std::vector<File> further;  ///< Temporary files with all that it wrote to its descriptors from 3 on.
};

/// Runs a program from `PATH`, with no shell, with `input` as its standard input, and with `further` descriptors to
/// write to. Returns nothing if there is no such program. If this call throws, the program is ended.
std::optional<Finished> run_to_end(const std::vector<std::string>& arguments, const File& input, int further = 0);

}  // namespace unmix::io
