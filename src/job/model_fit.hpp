#pragma once

#include "timeline/find_timeline.hpp"

/// Whether a recording is from the microphones that a saved model was learned on.
namespace unmix {

/// Throws `Error` if a channel that the model listens to holds nothing, while another does.
void refuse_dead_microphones(const Model& model, const Diagnosis& diagnosis);

/// A sentence if the sound does not come from where the model expects it, or else nothing.
std::vector<std::string> notes_on_fit(const Model& model, const Recording& recording, const FoundTimeline& found);

}  // namespace unmix
