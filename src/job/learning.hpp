#pragma once

#include "job/findings.hpp"

namespace unmix {

/// `learn`, with what only the files can tell: which share no sound, when each ran, and which channels are one
/// recorder's.
Findings learn_from(const AlignedInput& input, const Diagnosis& diagnosis, Options options);

}  // namespace unmix
