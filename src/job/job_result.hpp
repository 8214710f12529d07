#pragma once

#include "job/file_plan.hpp"

namespace unmix {

/// What a job tells of itself. `sources` are the model's, as they were measured on their way to the files.
JobResult describe_job(const AlignedInput& input, const Findings& findings, const std::vector<FilePlan>& plans,
                       std::vector<SourceSummary> sources, float gain);

}  // namespace unmix
