#pragma once

#include "diagnosis/excerpt.hpp"
#include "model/parts.hpp"
#include "unmix/summary.hpp"

namespace unmix {

/// A model that the options have yet to be written into, and what was found.
struct LearnedParts {
  Model::Parts parts;
  Summary summary;
  std::vector<std::string> notes{};
};

/// The default method for people who take turns, or nothing if the recording is something else. It listens to the whole
/// recording; `excerpt` only says which channels to use, and how they echo. `mixing` is for the summary.
std::optional<LearnedParts> learn_conversation(const Recording& recording, const Diagnosis& diagnosis,
                                               const Excerpt& excerpt, Mixing mixing, const Options& options);

}  // namespace unmix
