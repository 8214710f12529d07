#pragma once

#include "unmix/recording.hpp"

namespace unmix {

/// The natural logarithm of how much likelier it is that the waveform of `earlier` runs on into `later` than that
/// `later` starts afresh, by linear prediction on all their channels. Minus infinity at digital silence.
double seam_evidence(const Recording& earlier, const Recording& later);

}  // namespace unmix
