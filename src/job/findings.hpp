#pragma once

#include <optional>

#include "job/aligned_input.hpp"

namespace unmix {

/// What a job has made of its input, ready to be written.
struct Findings {
  std::optional<Model> model;  ///< Nothing if no two files share any sound.
  Summary summary;
  std::vector<int> apart;  ///< The one useful channel of each file that shares no sound, and is left as it is.
  bool learned = true;
};

/// Adds to the faults the stretches in which a recorder was not running.
Diagnosis with_gaps(Diagnosis diagnosis, const AlignedInput& input);

/// Moves from `useful` to the result each channel that is alone in its file, and shares no sound with other files.
std::vector<int> set_apart(const AlignedInput& input, std::vector<int>& useful);

}  // namespace unmix
