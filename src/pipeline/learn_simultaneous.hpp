#pragma once

#include "pipeline/learn_conversation.hpp"

namespace unmix {

/// For sources that may all sound at once: by a named method, or by whichever of the default's suits the excerpt.
/// `is_partial` is whether the excerpt leaves out some of the recording.
LearnedParts learn_simultaneous(const Recording& recording, const Diagnosis& diagnosis, const Excerpt& excerpt,
                                bool is_partial, const Options& options);

}  // namespace unmix
