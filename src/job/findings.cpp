#include "job/findings.hpp"

#include <algorithm>

namespace unmix {

std::vector<int> set_apart(const AlignedInput& input, std::vector<int>& useful) {
  std::vector<int> apart;
  std::ranges::copy_if(useful, std::back_inserter(apart), [&](int channel) {
    const int file = input.file_of(channel);
    return !input.summary().clocks[file].shares_sound &&
           std::ranges::count(useful, file, [&](int other) { return input.file_of(other); }) == 1;
  });
  if (!apart.empty() && apart.size() + 1 == useful.size()) apart = useful;
  std::erase_if(useful, [&](int channel) { return std::ranges::count(apart, channel) != 0; });
  return apart;
}

}  // namespace unmix
