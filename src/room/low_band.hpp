#pragma once

#include "spectral/filter_bank.hpp"
#include "unmix/audio.hpp"

/// Each frequency is demixed by itself, so the low ones can be worked on alone, at a fraction of the rate.
namespace unmix {

/// By how much `rate` can be divided and still hold about `hz`.
int decimation_for(double hz, int rate);

/// The audio at its rate over `factor`. Unlike a resampler's, its spectrum stays flat up to the new limit.
Audio low_band(AudioView audio, int factor);
FilterBank low_band(const FilterBank& filters, int factor);

/// `filters`, with the response and the duration of `low`, which is for the rate over `factor`.
FilterBank with_low_band(const FilterBank& filters, FilterBank low, int factor);

}  // namespace unmix
