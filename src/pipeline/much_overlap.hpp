#pragma once

#include "pipeline/learn_conversation.hpp"

namespace unmix {

/// Fixed filters for the two people of a `conversation`, if they overlap much and sit still enough. Filters then cancel
/// the other talker, whom the conversation's mask can only turn down. Among three or more the mask does as well.
/// `is_partial` is whether the excerpt leaves out some of the recording.
std::optional<LearnedParts> filters_for_much_overlap(const LearnedParts& conversation, const Recording& recording,
                                                     const Diagnosis& diagnosis, const Excerpt& excerpt,
                                                     bool is_partial, Options options);

}  // namespace unmix
