#include "job/findings.hpp"

#include <algorithm>

namespace unmix {

Diagnosis with_gaps(Diagnosis diagnosis, const AlignedInput& input) {
  for (int channel = 0; channel < input.channels(); ++channel) {
    for (const auto& [first, end] : input.gaps_of(channel))
      diagnosis.faults.push_back({channel, first, end, Fault::Kind::off});
  }
  std::ranges::stable_sort(diagnosis.faults, {}, &Fault::first);
  return diagnosis;
}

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
