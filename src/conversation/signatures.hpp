#pragma once

#include <Eigen/Core>

#include "conversation/array.hpp"

namespace unmix {

/// Short frames in a block, which has one signature: 0.38 s.
inline constexpr Index block_frames = 12;

/// Spatial signatures say where sound comes from. One is the mean outer product of the whitened unit vectors at a
/// block's onsets, in every bin from 250 Hz to 3.75 kHz, less that of sound from all round. Between two blocks from one
/// seat the cosine is high, and between two seats it is near 0.
class SignatureScanner {
 public:
  /// Borrows `array`. `room` is from `learn_room`.
  SignatureScanner(const Array& array, const BinMatrices& room);

  Index size() const;
  /// A column of unit length for each block of `frames` in `range`. It is 0 where little stands out from the noise.
  Eigen::MatrixXf scan(Range range, Index frames = block_frames) const;

 private:
  const Array& array_;
  BinMatrices whiten_;
};

}  // namespace unmix
