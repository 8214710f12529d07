#pragma once

#include "diagnosis/blocks.hpp"

// Each kind of fault is suspected from the blocks, and most are then confirmed on a few samples, read again. A fault
// is the exception: what a channel does all the time is how it was recorded.
namespace unmix {

/// No voice has this much `Blocks::rumble` for its power.
inline constexpr double windy_rumble = 0.05;

/// Brief jumps of the DC level, as when a converter or phantom power is switched on.
std::vector<Fault> find_pops(const Blocks& blocks, const std::vector<int>& channels);

/// Where a channel is dead or at its hiss, and misses a sound of another that it otherwise hears.
std::vector<Fault> find_dropouts(const Recording& recording, const Blocks& blocks, const std::vector<int>& channels);

/// Brief noises far above all else, or heard by just one of several microphones that otherwise hear alike. `known`
/// are the faults found so far.
std::vector<Fault> find_knocks(const Recording& recording, const Blocks& blocks, const std::vector<int>& channels,
                               const std::vector<Fault>& known);

/// Thumps that all the channels hear, as of a knock on the table. They may be little louder than the voices.
std::vector<Fault> find_bumps(const Recording& recording, const Blocks& blocks, const std::vector<int>& channels);

/// Gusts of noise below any voice, on one channel alone.
std::vector<Fault> find_wind(const Recording& recording, const Blocks& blocks, const std::vector<int>& channels);

}  // namespace unmix
