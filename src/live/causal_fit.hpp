#pragma once

#include "spectral/filter_bank.hpp"
#include "unmix/audio.hpp"

namespace unmix {

/// The filters G, of `taps` that look only `lead` ahead, whose outputs are nearest to those of the filters T:
///
///     cost = mean over frequency of trace (G - T) S (G - T)^H
///
/// S is the cross-spectral density of `audio`, whose channels have unit power. This is Wiener's problem: unlike cutting
/// T short, it predicts the future that is missing, and puts what error remains where the input has least.
FilterBank causal_fit(const FilterBank& target, AudioView audio, Index taps, Index lead);

}  // namespace unmix
