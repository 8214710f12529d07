#pragma once

#include <Eigen/Core>

#include "unmix/audio.hpp"

namespace unmix {

/// How alike each of the `known` voices (rows) is to each of the `heard` (columns), from -2 to 2, by pitch and by the
/// shape of the spectrum. Neither depends much on where a talker stands.
Eigen::MatrixXd voice_likeness(AudioView known, AudioView heard);

}  // namespace unmix
