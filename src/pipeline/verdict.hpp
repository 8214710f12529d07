#pragma once

#include "pipeline/solution.hpp"
#include "room/features.hpp"

namespace unmix {

/// Of one output for each source, of which there are two or more.
Features features_of(const Solution& solution, const Excerpt& excerpt, AudioView outputs, const Options& options);

/// Judges a solution by its `outputs` on the excerpt, without ground truth.
Assessment assess(const Solution& solution, const Excerpt& excerpt, AudioView outputs, const Options& options);

/// The share of the reference microphone's energy that is in none of the outputs.
double unexplained_share(const Solution& solution, const Excerpt& excerpt, AudioView outputs);

}  // namespace unmix
