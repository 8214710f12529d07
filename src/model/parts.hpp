#pragma once

#include <optional>
#include <vector>

#include "mask/mask.hpp"
#include "spectral/filter_bank.hpp"
#include "unmix/model.hpp"

namespace unmix {

inline constexpr int most_sources = 64;
inline constexpr int most_bases = 256;

struct Model::Parts {
  /// Filters of the same shape as the first, which take over at a frame because someone moved.
  struct Change {
    Index frame = 0;
    FilterBank filters;
  };

  int rate = 0;
  int sources = 0;
  int channels_per_source = 1;
  bool residual = false;
  bool linear = false;           ///< Whether masks were forbidden, which also holds for what stands in for the model.
  std::vector<float> offsets;    ///< Taken from each channel first.
  std::vector<int> microphones;  ///< Whose sound each output has.
  FilterBank filters;            ///< From every channel to every output, or to the mask. With one tap, a matrix.
  std::vector<Change> changes;
  std::optional<Mask> mask;

  /// Whether a channel has any part in any output.
  bool listens_to(int channel) const;
};

}  // namespace unmix
