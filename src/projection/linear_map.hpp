#pragma once

#include <Eigen/Core>

#include "unmix/audio.hpp"

namespace unmix {

/// out = matrix * (in - offset), frame by frame. `out` has a channel for each row, and may be `in` itself.
void transform(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& offset, AudioView in, MutableAudioView out);

/// The same, into new memory.
Audio transformed(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& offset, AudioView in);

}  // namespace unmix
