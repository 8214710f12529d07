#pragma once

#include "spectral/grid.hpp"

namespace unmix {

/// How each signal rises and falls in each bin: signals by frames, made from their `power`. Each envelope has zero
/// mean and unit norm over time, so that the inner product of two is their correlation.

RealGrid magnitude_envelopes(RealGrid power);

/// The logarithm of a power whose mean is 1, in which quiet moments count too.
RealGrid level_envelopes(RealGrid power);

/// The magnitude less its mean over the seven frames around, which leaves the onsets and ends of sounds.
RealGrid onset_envelopes(const RealGrid& magnitudes);

/// Each signal's share of the power of all.
RealGrid share_envelopes(RealGrid power);

}  // namespace unmix
