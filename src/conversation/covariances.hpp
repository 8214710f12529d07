#pragma once

#include "conversation/array.hpp"
#include "conversation/conversation.hpp"

/// Learning a conversation's spatial covariances, each from a bounded part of the recording.
namespace unmix {

/// `Background::room` and `Background::noise`.
BinMatrices learn_room(const Array& array);
BinMatrices learn_noise(const Array& array);

/// `Place::onsets`, from frames in which that place is heard most.
BinMatrices learn_onsets(const Array& array, const std::vector<Range>& heard);

/// Sets the short and long covariances, from frames in which the place is heard alone. `audio` holds the array's
/// `microphones` and then the channels that the talker's outputs are to sound like.
void learn_paths(const Recording& audio, int microphones, const std::vector<Range>& alone, Place& place);

/// Such a matrix for each bin, from spectra in which one place is heard alone.
BinMatrices spatial_covariance(const Spectra& spectra, int microphones);

/// At most about `seconds` of the ranges, spread over all of them, in pieces of a few seconds. The longer are
/// preferred.
std::vector<Range> sample_of(const std::vector<Range>& ranges, double seconds);

/// The audio of such a sample, end to end.
Audio sampled_audio(const Array& array, const std::vector<Range>& ranges, double seconds);

}  // namespace unmix
