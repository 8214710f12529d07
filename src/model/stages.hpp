#pragma once

#include <memory>

#include "model/parts.hpp"

/// What a model does to sound, as recordings that are computed when they are read. Any stretch depends only on the
/// input around it, so several threads may read at once. Each borrows the arguments that are not shared.
namespace unmix {

using SharedRecording = std::shared_ptr<const Recording>;

/// `input` less `offsets`, through `filters`. The channels that they do not listen to need not even be finite.
SharedRecording filtered(const Recording& input, const std::vector<float>& offsets, const FilterBank& filters);

SharedRecording masked(SharedRecording input, std::shared_ptr<const Mask> mask);

/// Filters that take each of `channels` to an output of its own, times its gain.
FilterBank selection(int inputs, const std::vector<int>& channels, const std::vector<float>& gains);

/// The outputs of a model that is no conversation, in one seating throughout.
SharedRecording separated(const Recording& input, const Model::Parts& parts, int seating = 0);

/// How many frames of a model's outputs it is cheapest to read at a time.
Index stretch_for(const Model::Parts& parts);

/// The same outputs for audio in memory, with no regard for faults.
Audio separated(AudioView input, const Model::Parts& parts, int seating = 0);

}  // namespace unmix
