#pragma once

#include "io/results_folder.hpp"
#include "job/findings.hpp"

namespace unmix {

/// Applies the model, and writes all of a job's results into the folder, or none.
JobResult write_results(const AlignedInput& input, const Findings& findings, const Output& output,
                        const Options& options, io::ResultsFolder& folder);

}  // namespace unmix
