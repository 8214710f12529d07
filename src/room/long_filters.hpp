#pragma once

#include <functional>
#include <vector>

#include "spectral/filter_bank.hpp"
#include "unmix/audio.hpp"

namespace unmix {

struct LongFilterStage {
  double filter_seconds = 0;
  double future_share = 0.5;  ///< Of the taps.
  double shrinkage = 0;       ///< How firmly late taps are pulled to zero.
  int evaluations = 0;
  double band_hz = 0;  ///< Above 0, only the frequencies up to about this are fitted.
};

/// Demixing filters need to be as long as the room's echo, but sources differ only on frames much shorter than that.
/// So this fits the taps of long filters W directly, to the likelihood of their outputs y on short frames:
///
///     cost = c mean over frames and bins of sum_k log(1 + |Y_k|^2)  -  mean over frequency of log |det W A|^2
///
/// which is a Student distribution. A, the sources' paths to the microphones, matters only if there are more of those.
/// `white` has a flat spectrum and uncorrelated channels; `filters` holds the start, and is improved. Returns the cost
/// after each step, and calls `after_evaluation` as it goes.
std::vector<double> fit_long_filters(AudioView white, const LongFilterStage& plan, FilterBank& filters,
                                     const std::function<void()>& after_evaluation);

}  // namespace unmix
