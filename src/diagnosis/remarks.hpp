#pragma once

#include <string>

#include "diagnosis/channels.hpp"

// What a diagnosis says to the user.
namespace unmix {

/// A sentence on each channel that is left out, clipped, off centre or quiet.
std::vector<std::string> notes_on(const Channels& channels);

/// Why the recording cannot be separated, or empty. The first needs no sample to be read.
std::string obstacle_in_shape(const Recording& recording, const Options& options);
std::string too_few_channels(const Diagnosis& diagnosis, const Options& options);

}  // namespace unmix
