#include "unmix/separate.hpp"

#include <numeric>

#include "core/as_vector.hpp"
#include "core/heartbeat.hpp"
#include "core/parallel.hpp"
#include "pipeline/activity.hpp"
#include "pipeline/dereverb.hpp"
#include "pipeline/requests.hpp"
#include "pipeline/stays.hpp"
#include "pipeline/to_model.hpp"
#include "pipeline/verdict.hpp"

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
  std::vector<int> order(sources.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int k) { return -sources[k].level_db; });
  if (solution.summary.mixing == Mixing::close) {
    std::ranges::stable_sort(order, {}, [&](int k) { return sources[k].microphone; });
  }
  for (const int k : order) solution.summary.sources.push_back(sources[k]);
  reorder_sources(solution, order);
}

Learned learn_here(const Recording& recording, const Options& options) {
  const Diagnosis diagnosis = diagnose(recording, options);
  check_request(options, recording.channels(), static_cast<int>(diagnosis.useful.size()));
  const bool instants = looks_at_instants(options.method) && !options.dereverb;
  const std::vector<Piece> pieces =
      instants ? scattered_pieces(recording) : varied_pieces(recording, diagnosis, {0, recording.frames()});
  const Excerpt excerpt = join_pieces(recording, diagnosis, options.reference, pieces, !instants);

  Solution solution = solve_as_dry_as_asked(excerpt, options, [&](const Excerpt& dry) { return solve(dry, options); });
  const Audio outputs = apply(Model(parts_for_excerpt(solution, excerpt)), excerpt.microphones());
  solution.summary.assessment = assess(solution, excerpt, outputs, options);
  solution.summary.unexplained = unexplained_share(solution, excerpt, outputs);
  solution.summary.diagnosis = diagnosis;
  const bool may_move =
      options.method == Method::automatic && solution.summary.mixing != Mixing::instantaneous && !solution.mask;
  if (may_move && solution.sources > 1) follow_movements(recording, options, solution);
  std::vector<SourceSummary> sources = levels_in_excerpt(solution, excerpt, outputs);
  // Varied pieces favour those who say little, so only the whole recording tells who is loudest.
  const bool partial = pieces[0].frames < recording.frames() || !solution.changes.empty();
  if (partial && !instants && solution.summary.mixing != Mixing::close) {
    const Model model(parts_for_recording(solution, excerpt, diagnosis));
    ActivityMeter meter(model);
    const auto measuring = [&](std::string_view /*stage*/, double done) {
      if (options.progress) options.progress("measuring", done);
    };
    apply(model, recording, [&](AudioView block) { meter.add(block); }, {.progress = measuring});
    meter.report(sources);
  }
  put_in_order(solution, sources);

  Model::Parts parts = parts_for_recording(solution, excerpt, diagnosis);
  parts.residual = options.residual;
  parts.linear = options.linear;
  solution.summary.counted = options.sources == 0;
  return {Model(std::move(parts)), std::move(solution.summary)};
}

}  // namespace

Learned learn(const Recording& recording, const Options& options) {
  std::optional<Learned> learned;
  with_heartbeat(options, [&](const Options& watched) { learned = learn_here(recording, watched); });
  return std::move(*learned);
}

void render(Learned& learned, const Recording& recording, const BlockSink& sink, const Options& options) {
  ActivityMeter meter(learned.model);
  const auto measure_and_pass = [&](AudioView block) {
    meter.add(block);
    sink(block);
  };
  apply(learned.model, recording, measure_and_pass, options);
  meter.report(learned.summary.sources);
}

Separation separate(AudioView audio, const Options& options) {
  Learned learned = learn(MemoryRecording(audio), options);
  Audio sources = apply(learned.model, audio, options);
  ActivityMeter meter(learned.model);
  with_threads(options.threads, [&] { meter.add(sources); });
  meter.report(learned.summary.sources);
  return {std::move(sources), learned.model, std::move(learned.summary)};
}

}  // namespace unmix
