#pragma once

#include "spectral/grid.hpp"
#include "unmix/audio.hpp"

/// The belief that a source's short-time spectrum Y is sparse: it follows a Student distribution, whose cost is
/// c log(1 + |Y|^2). The 1 is the floor under which sounds count as silence.
namespace unmix::student {

/// c. Nearer to 1 is sparser.
inline constexpr float weight = 1.4F;

/// The cost, as a mean over time and frequency and a sum over the channels. `gradient` gets its derivative by each
/// sample, times frames / (2 c).
double cost(AudioView sources, MutableAudioView gradient);

/// The gain for each source and bin that makes the cost least once log |gain|^2 is taken from it, smoothed over the
/// bins. One column.
RealGrid best_gains(AudioView sources);

}  // namespace unmix::student
