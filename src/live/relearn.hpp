#pragma once

#include "core/random.hpp"
#include "spectral/filter_bank.hpp"
#include "unmix/audio.hpp"

namespace unmix {

/// How many sources the earlier rounds have believed in.
struct SourcesSoFar {
  int present = 1;  ///< By the last of them.
  int most = 1;
};

struct Relearned {
  /// Sources by channels: where the next round starts. Empty if it should start afresh.
  FilterBank demixing;
  FilterBank images;  ///< Each source that is there, as the reference heard it.
  Audio sources;      ///< What `images` makes of the audio.
};

/// A brief round of the room method on a few seconds of audio, whose channels have unit power. It continues from the
/// `last` demixing filters, if they have any taps, and also starts afresh, in case those are stuck or out of date.
/// It separates `sources` and gives those that are no noise and no echo.
Relearned relearn(AudioView audio, int sources, SourcesSoFar so_far, int reference, const FilterBank& last,
                  Random& random);

}  // namespace unmix
