#include "projection/linear_map.hpp"

#include "core/parallel.hpp"
#include "projection/frame_sums.hpp"

namespace unmix {

void transform(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& offset, AudioView in, MutableAudioView out) {
  const KernelMatrix weights = matrix.cast<float>();
  const Eigen::VectorXf centre = offset.cast<float>();
  parallel_ranges(in.frames(), kernel_frames, [&](Index first, Index end) {
    kernels::linear_map(planar(in.slice(first, end - first)), centre.data(), weights.data(), out.channels(),
                        out.data() + first, out.stride());
  });
}

Audio transformed(const Eigen::MatrixXd& matrix, const Eigen::VectorXd& offset, AudioView in) {
  Audio out = Audio::uninitialised(static_cast<int>(matrix.rows()), in.frames(), in.rate());
  transform(matrix, offset, in, out);
  return out;
}

}  // namespace unmix
