#include "job/overlap.hpp"

#include <algorithm>

namespace unmix {

Overlap::Overlap(const AlignedInput& input, const std::vector<int>& channels) : input_(input) {
  for (const int channel : channels) {
    for (const auto& gap : input.gaps_of(channel)) {
      if (std::ranges::count(hidden_, gap) == 0) hidden_.push_back(gap);
    }
  }
  std::ranges::sort(hidden_);
  Index left = frames();
  Index counted = 0;
  for (const auto& [first, end] : hidden_) {
    left -= std::max<Index>(0, end - std::max(first, counted));
    counted = std::max(counted, end);
  }
  if (left < std::clamp<Index>(frames() / 4, rate(), Index{20} * rate())) hidden_.clear();
}

void Overlap::read(Index first, MutableAudioView block) const {
  input_.read(first, block);
  fade_around(hidden_, rate(), first, block);
}

}  // namespace unmix
