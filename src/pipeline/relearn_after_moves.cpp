#include "pipeline/relearn_after_moves.hpp"

#include <utility>

#include "core/as_vector.hpp"
#include "core/assignment.hpp"
#include "pipeline/dereverb.hpp"
#include "pipeline/to_model.hpp"
#include "pipeline/verdict.hpp"
#include "room/count.hpp"
#include "spectral/response.hpp"
#include "timeline/filter_selection.hpp"
#include "timeline/microphone_array.hpp"
#include "timeline/moves.hpp"
#include "voice/voiceprint.hpp"

namespace unmix {
namespace {

// By how many decibels `better` leaks less than `worse`, which hold the same sources.
double leakage_removed(AudioView worse, AudioView better) {
  return (mean_log_power(worse, worse) - mean_log_power(better, worse)).mean();
}

// One output of each source.
Audio voices_of(const Solution& solution, const Excerpt& excerpt) {
  Audio outputs = outputs_of(solution, excerpt);
  const int sources = solution.outputs.back().source + 1;
  if (sources == outputs.channels()) return outputs;
  Audio voices(sources, outputs.frames(), outputs.rate());
  for (int output = 0; output < outputs.channels(); ++output) {
    if (solution.outputs[output].channel == 0)
      copy_frames(outputs.channel(output), 0, voices.channel(solution.outputs[output].source));
  }
  return voices;
}

// Someone who sat still comes through old filters nearly as through new ones: from 0 if not at all, to about 7.
Eigen::MatrixXd place_likeness(AudioView old, AudioView fresh) {
  return Eigen::MatrixXd::NullaryExpr(old.channels(), fresh.channels(), [&](Index i, Index j) {
    const auto a = as_vector(old[static_cast<int>(i)]);
    const auto b = as_vector(fresh[static_cast<int>(j)]);
    return -std::log(1.001 - square(double{a.dot(b)} / (a.norm() * b.norm() + 1e-30)));
  });
}

// Gives each talker of `fresh` the output that they have in `old`. `known` is how they sounded then, if it is known.
void keep_outputs(const Solution& old, const Audio& known, const Excerpt& excerpt, Solution& fresh) {
  const Audio voices = voices_of(fresh, excerpt);
  Eigen::MatrixXd score = place_likeness(voices_of(old, excerpt), voices);
  for (int i = 0; i < known.channels(); ++i) {
    const Voiceprint print = voiceprint_of(known.channel(i));
    for (int j = 0; j < voices.channels(); ++j)
      score(i, j) += 2 * std::tanh(log_odds_of_same_voice(print, voiceprint_of(voices.channel(j))) / 8);
  }
  reorder_sources(fresh, best_assignment(score));
}

// One stretch of an array's recording may hold fewer talkers than the whole, and relearning would then split one of
// them in two.
bool is_better(AudioView fresh, AudioView old) {
  constexpr double chance = 2;
  return log_odds_of_all_sources(fresh) > std::max(0.0, log_odds_of_all_sources(old) - chance);
}

// The best filters for one stretch, and what they make of it.
struct Seating {
  Solution solution;
  Audio voices;
  bool relearned = false;
};

Seating learn_seating(const Excerpt& excerpt, const Options& options, const Solution& whole, const Seating& last) {
  Options as_before = options;
  as_before.sources = whole.sources;
  const auto solve_as_before = [&](const Excerpt& dry) { return solve_room(dry, as_before); };
  Seating seating{solve_with_dereverberation(excerpt, options, solve_as_before), {}, false};
  seating.solution.filters = trimmed(seating.solution.filters, whole.filters.taps, whole.filters.lead);
  keep_outputs(whole, {}, excerpt, seating.solution);
  seating.relearned = is_better(voices_of(seating.solution, excerpt), voices_of(whole, excerpt));
  if (!seating.relearned) seating.solution = whole;
  if (last.voices.channels() > 0 && (seating.relearned || last.relearned))
    keep_outputs(last.solution, last.voices, excerpt, seating.solution);
  seating.voices = voices_of(seating.solution, excerpt);
  return seating;
}

// Filters from before that do about as well here: people have gone back to where they were.
const FilterBank* seen_before(const std::vector<FilterBank>& earlier, const Seating& seating, const Excerpt& excerpt) {
  constexpr double about_as_well_db = 0.7;  // New filters gain up to 0.5 merely by fitting this excerpt.
  Solution trial = seating.solution;
  for (const FilterBank& filters : earlier) {
    trial.filters = filters;
    if (leakage_removed(voices_of(trial, excerpt), seating.voices) < about_as_well_db) return &filters;
  }
  return nullptr;
}

}  // namespace

void relearn_after_moves(const Recording& recording, const Excerpt& excerpt, const Options& options,
                         Solution& solution) {
  const Diagnosis& diagnosis = solution.summary.diagnosis;
  const std::vector<Index> moves =
      find_moves(array_of(with_microphones_of(excerpt), recording, offsets_of(diagnosis), diagnosis.faults));
  if (moves.empty()) return;
  std::vector<FilterBank> filter_banks;
  std::vector<Assessment> assessments;
  double unexplained = 0;
  Seating last;
  for (std::size_t i = 0; i <= moves.size(); ++i) {
    const Index first = i == 0 ? 0 : moves[i - 1];
    const Index end = i < moves.size() ? moves[i] : recording.frames();
    const Excerpt part = join_pieces(recording, diagnosis, options.reference,
                                     varied_pieces(recording, diagnosis, {first, end - first}), true);
    last = learn_seating(part, options, solution, last);
    if (last.relearned) {
      const Audio outputs = outputs_of(last.solution, part);
      assessments.push_back(assess(last.solution, part, outputs, options));
      unexplained += unexplained_share(last.solution, part, outputs);
    }
    if (const FilterBank* earlier = seen_before(filter_banks, last, part)) {
      last.solution.filters = *earlier;
      last.voices = voices_of(last.solution, part);
    } else {
      filter_banks.push_back(last.solution.filters);
    }
  }
  if (assessments.empty()) return;
  solution.filters = filter_banks[0];
  solution.other_filter_banks.assign(filter_banks.begin() + 1, filter_banks.end());
  solution.summary.assessment = std::ranges::max(assessments, {}, &Assessment::verdict);
  solution.summary.unexplained = unexplained / static_cast<double>(assessments.size());
  solution.summary.settings.stages.emplace_back("relearning where people moved");
}

}  // namespace unmix
