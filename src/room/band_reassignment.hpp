#pragma once

#include <vector>

#include "spectral/grid.hpp"
#include "unmix/audio.hpp"

namespace unmix {

/// Demixing fills every output in every band. Where a source has nothing, as a flute has nothing at 100 Hz, its output
/// gets part of another source instead. This judges, for each frequency, whose the sound in each output really is, and
/// so also puts back bands that are still swapped.
///
/// `images` are the outputs as one microphone hears them. Element k of the result has a row for each output, and one
/// column: the share of that output that belongs to source k. The shares of an output sum to 1.
std::vector<RealGrid> owned_shares(AudioView images);

}  // namespace unmix
