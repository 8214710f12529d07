#pragma once

#include <Eigen/Core>

#include "unmix/audio.hpp"

namespace unmix {

/// The matrix that finishes separating `sources`, which have unit variance and are nearly separate already.
Eigen::MatrixXd refine_instantaneous(AudioView sources);

}  // namespace unmix
