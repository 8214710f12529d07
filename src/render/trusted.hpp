#pragma once

#include "model/parts.hpp"
#include "model/stages.hpp"
#include "unmix/diagnosis.hpp"

namespace unmix {

/// The recording without its faults, which long filters would smear over seconds. A microphone is silent while the
/// others stand in for it, and a knock that all of them hear is turned down. It borrows the first two arguments.
SharedRecording without_faults(const Recording& recording, const Model::Parts& parts, const Timeline& timeline,
                               const std::vector<Fault>& faults);

}  // namespace unmix
