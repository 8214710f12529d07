#pragma once

#include "kernels/tiles.hpp"

namespace unmix::kernels {

/// The power of each frame less its prediction, summed over the channels, as a row of real cells. Tap i of `filters`,
/// whose channels lie together, predicts from `delay` + i frames before, which may lie before the first.
void prediction_error(Cells filters, Cells spectra, std::ptrdiff_t delay, float* power);

}  // namespace unmix::kernels
