#pragma once

#include <Eigen/Core>
#include <span>

namespace unmix {

/// Samples as an Eigen vector, without a copy.
template <class Float>
auto as_vector(std::span<Float> samples) {
  return Eigen::VectorXf::Map(samples.data(), std::ssize(samples));
}

}  // namespace unmix
