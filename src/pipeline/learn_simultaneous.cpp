#include "pipeline/learn_simultaneous.hpp"

#include "core/as_vector.hpp"
#include "core/statistics.hpp"
#include "pipeline/activity.hpp"
#include "pipeline/background.hpp"
#include "pipeline/dereverb.hpp"
#include "pipeline/relearn_after_moves.hpp"
#include "pipeline/requests.hpp"
#include "pipeline/to_model.hpp"
#include "pipeline/verdict.hpp"
#include "render/renderer.hpp"
#include "timeline/find_timeline.hpp"

namespace unmix {
namespace {

std::vector<SourceSummary> levels_in_excerpt(const Solution& solution, const Excerpt& excerpt, const Audio& outputs) {
  std::vector<SourceSummary> sources(solution.outputs.back().source + 1);
  const auto width = static_cast<int>(solution.outputs.size() / sources.size());
  for (int k = 0; k < std::ssize(sources); ++k) {
    double energy = 0;
    for (int output = k * width; output < (k + 1) * width; ++output) {
      const auto samples = as_vector(outputs[output]);
      energy += samples.squaredNorm() * square(excerpt.levels[solution.outputs[output].channel]);
    }
    sources[k].microphone = excerpt.channels[solution.outputs[Index{k} * width].channel];
    sources[k].level_db = decibels(energy / static_cast<double>(width * outputs.frames()));
  }
  return sources;
}

// Loudest first, or in the microphones' order if each source has its own.
void put_in_order(Solution& solution, const std::vector<SourceSummary>& sources) {
  std::vector<int> order = descending_order(std::ssize(sources), [&](int k) { return sources[k].level_db; });
  if (solution.summary.mixing == Mixing::close) {
    std::ranges::stable_sort(order, {}, [&](int k) { return sources[k].microphone; });
  }
  for (const int k : order) solution.summary.sources.push_back(sources[k]);
  reorder_sources(solution, order);
}

// Varied pieces favour those who say little, so only the whole recording tells who is loudest.
void measure_levels(const Model& model, const Recording& recording, const Diagnosis& diagnosis,
                    const Progress& progress, std::vector<SourceSummary>& sources) {
  const auto measuring = [&](std::string_view /*stage*/, double done) {
    if (progress) progress("measuring", done);
  };
  const Timeline timeline = timeline_of(model.parts(), recording, diagnosis, measuring).timeline;
  ActivityMeter meter(model);
  render(
      model, recording, timeline, diagnosis, [&](AudioView block) { meter.add(block); }, measuring);
  meter.report(timeline, sources);
}

}  // namespace

LearnedParts learn_simultaneous(const Recording& recording, const Diagnosis& diagnosis, const Excerpt& excerpt,
                                bool is_partial, const Options& options) {
  Solution solution =
      solve_with_dereverberation(excerpt, options, [&](const Excerpt& dry) { return solve(dry, options); });
  Audio outputs = outputs_of(solution, excerpt);
  if (drop_noise_sources(solution, excerpt, outputs, options)) outputs = outputs_of(solution, excerpt);
  solution.summary.assessment = assess(solution, excerpt, outputs, options);
  solution.summary.unexplained = unexplained_share(solution, excerpt, outputs);
  solution.summary.diagnosis = diagnosis;
  const bool is_default = options.method == Method::automatic;
  const bool may_move = is_default && solution.summary.mixing != Mixing::instantaneous && !solution.mask;
  if (may_move && solution.sources > 1) relearn_after_moves(recording, excerpt, options, solution);
  const auto parts = [&] {
    Model::Parts whole = parts_for_recording(solution, excerpt, diagnosis);
    whole.linear = options.linear;
    whole.bridges_faults = is_default && !options.linear;
    return whole;
  };
  std::vector<SourceSummary> sources = levels_in_excerpt(solution, excerpt, outputs);
  if ((is_partial || !solution.other_filter_banks.empty()) && solution.summary.mixing != Mixing::close)
    measure_levels(Model(parts()), recording, diagnosis, options.progress, sources);
  put_in_order(solution, sources);

  LearnedParts learned{parts(), std::move(solution.summary)};
  learned.summary.timeline = timeline_of(learned.parts, recording, diagnosis, options.progress).timeline;
  return learned;
}

}  // namespace unmix
