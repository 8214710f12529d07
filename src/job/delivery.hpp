#pragma once

#include <optional>

#include "io/results_folder.hpp"
#include "job/take.hpp"

namespace unmix {

/// What a job has made of its take, ready to be written.
struct Findings {
  std::optional<Model> model;  ///< Nothing if no two files share any sound.
  Summary summary;
  std::vector<int> apart;  ///< The one useful channel of each file that shares no sound, and is left as it is.
  bool learned = true;
};

/// Writes all of a job's results into the folder, or none.
JobResult deliver(const Take& take, Findings findings, const Output& output, const Options& options,
                  io::ResultsFolder& folder);

/// `separate_files`, with a text that tells this job from others to a later run.
JobResult separate_files_as(const std::string& origin, const Input& input, const Output& output,
                            const Options& options);

}  // namespace unmix
