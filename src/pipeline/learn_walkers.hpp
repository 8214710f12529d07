#pragma once

#include "pipeline/learn_conversation.hpp"
#include "walking/talker_count.hpp"

/// The default method for people who walk while they talk, and the choice between it and those for people who sit.
namespace unmix {

/// Everyone's paths, if anyone moves and the options let them be followed.
std::optional<TalkerCount> find_walkers(const Recording& recording, const Diagnosis& diagnosis, const Excerpt& excerpt,
                                        const Options& options);

/// Whether the walk is so clear that the methods for people who sit need not be tried.
bool must_be_followed(const TalkerCount& talker_count, const Excerpt& excerpt);

LearnedParts learn_walkers(const Recording& recording, const Diagnosis& diagnosis, const Excerpt& excerpt,
                           TalkerCount talker_count, const Options& options);

/// Keeps what was learned as if everyone sat, unless following the `walkers` is likely to do better.
LearnedParts seated_or_followed(const Recording& recording, const Diagnosis& diagnosis, const Excerpt& excerpt,
                                LearnedParts seated, std::optional<TalkerCount> walkers, const Options& options);

}  // namespace unmix
