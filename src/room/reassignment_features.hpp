#pragma once

#include <Eigen/Core>

#include "spectral/stft.hpp"

namespace unmix {

/// The frames on which bands are reassigned.
inline Stft reassignment_frames(int rate) { return Stft::of_seconds(0.064, rate, 2); }

/// What suggests that the sound of output j in a bin belongs to source k, with a row for each feature. For n outputs,
/// the column is (bin * n + j) * n + k. `images` are the outputs as one microphone hears them, on
/// `reassignment_frames`. Bins above 8 kHz are left out.
Eigen::MatrixXf reassignment_features(const Spectra& images);

}  // namespace unmix
