#pragma once

#include <string_view>
#include <vector>

namespace unmix::cli {

struct Sample {
  const char* file_name;
  std::string_view bytes;
};

/// The voices in samples/. They are part of the program, so that the demo runs wherever that is copied to.
std::vector<Sample> sample_voices();

}  // namespace unmix::cli
