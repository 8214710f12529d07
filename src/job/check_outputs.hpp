#pragma once

#include "io/results_folder.hpp"
#include "unmix/job.hpp"

namespace unmix {

/// For before the work starts: throws `Error` if an attachment or the model could not be written, or would destroy
/// something.
void check_outputs(const Output& output, const io::ResultsFolder& folder);

}  // namespace unmix
