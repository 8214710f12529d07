#pragma once

#include <string>
#include <vector>

#include "unmix/audio.hpp"
#include "unmix/summary.hpp"

namespace unmix::cli {

/// How much of each voice `take_turns` may use.
inline constexpr double seconds_for_turns = 17;

struct Turns {
  Audio voices;                          ///< A channel each, silent between its turns.
  std::vector<std::vector<Span>> spans;  ///< Of each voice.
};

/// Cuts voices that talk throughout at their pauses, and deals the pieces out as a conversation. Everyone has two
/// turns, each with over 3 s alone. Every other turn has a short remark from someone else, and is then interrupted.
/// Throws `Error`, with one of `names`, if a voice has too little to say.
Turns take_turns(AudioView voices, const std::vector<std::string>& names);

}  // namespace unmix::cli
