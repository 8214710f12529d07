#include "pipeline/stays.hpp"

#include <utility>

#include "core/as_vector.hpp"
#include "core/assignment.hpp"
#include "pipeline/dereverb.hpp"
#include "pipeline/movement.hpp"
#include "pipeline/to_model.hpp"
#include "pipeline/verdict.hpp"
#include "room/count.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/response.hpp"
#include "spectral/stft.hpp"
#include "voice/voiceprint.hpp"

namespace unmix {
namespace {

// For each frame, by how many decibels `better` is emptier than `worse`, which hold the same sources. Leakage fills the
// gaps in a voice, and changes little else.
Eigen::ArrayXd leakage_removed(AudioView worse, AudioView better) {
  const Stft stft = Stft::lasting(0.064, worse.rate(), 2);
  const Index bins = std::min<Index>(256, stft.bins());
  Eigen::ArrayXd removed = Eigen::ArrayXd::Zero(stft.frames_for(worse.frames()));
  for (int k = 0; k < worse.channels(); ++k) {
    const Spectra before = stft.analyse(worse.channel(k));
    const Spectra after = stft.analyse(better.channel(k));
    const BinMatrices means = covariance(before, before);
    for (Index bin = 0; bin < bins; ++bin) {
      const float floor = 1e-4F * means.get(0, bin).real() + 1e-20F;
      for (Index t = 0; t < removed.size(); ++t) {
        removed[t] += decibels((std::norm(before.get(0, bin, t)) + floor) / (std::norm(after.get(0, bin, t)) + floor));
      }
    }
  }
  return removed / static_cast<double>(bins * worse.channels());
}

Audio outputs_of(const Solution& solution, const Excerpt& excerpt) {
  return apply(Model(parts_for_excerpt(solution, excerpt)), excerpt.microphones());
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
      score(i, j) += 2 * std::tanh(odds_of_same_voice(print, voiceprint_of(voices.channel(j))) / 8);
  }
  for (Index k = 0; !old.own.empty() && score.rows() == std::ssize(old.outputs) && k < score.size(); ++k) {
    score(k) += old.outputs[k % score.rows()].channel == fresh.outputs[k / score.rows()].channel ? 100 : 0;
  }
  reorder_sources(fresh, best_assignment(score));
}

// An array's stay may hold fewer talkers than the whole, and relearning would then split one of them in two.
bool is_better(AudioView fresh, AudioView old, bool close) {
  constexpr double worth_it_db = 1;
  constexpr double chance = 2;
  if (close) return leakage_removed(old, fresh).mean() > worth_it_db;
  return odds_of_all_sources(fresh) > std::max(0.0, odds_of_all_sources(old) - chance);
}

struct Stay {
  Solution solution;
  Audio voices;
  bool relearned = false;
};

Stay learn_stay(const Excerpt& excerpt, const Options& options, const Solution& whole, const Stay& last) {
  const auto solve = [&](const Excerpt& dry) { return solve_room(dry, options, &whole); };
  Stay stay{solve_as_dry_as_asked(excerpt, options, solve), {}, false};
  stay.solution.filters = trimmed(stay.solution.filters, whole.filters.taps, whole.filters.lead);
  keep_outputs(whole, {}, excerpt, stay.solution);
  stay.relearned = is_better(voices_of(stay.solution, excerpt), voices_of(whole, excerpt), !whole.own.empty());
  if (!stay.relearned) stay.solution = whole;
  if (last.voices.channels() > 0 && (stay.relearned || last.relearned))
    keep_outputs(last.solution, last.voices, excerpt, stay.solution);
  else if (last.voices.channels() > 0)
    stay.solution = last.solution;
  stay.voices = voices_of(stay.solution, excerpt);
  return stay;
}

// The frame of `around` before which one solution leaks less, and after which the other does.
Index moment_of_change(const Excerpt& around, const Solution& before, const Solution& after) {
  Eigen::ArrayXd lead = leakage_removed(voices_of(after, around), voices_of(before, around));
  for (Index t = 1; t < lead.size(); ++t) lead[t] += lead[t - 1];
  Index best = 0;
  lead.maxCoeff(&best);
  return around.audio.frames() * best / lead.size();
}

}  // namespace

void follow_movements(const Recording& recording, const Options& options, Solution& solution) {
  const Diagnosis& diagnosis = solution.summary.diagnosis;
  const Movements movements = find_movements(recording, diagnosis);
  if (movements.frames.empty()) return;
  const Solution whole = solution;
  std::vector<Assessment> assessments;
  double unexplained = 0;
  Stay last;
  for (std::size_t i = 0; i <= movements.frames.size(); ++i) {
    const Index first = i == 0 ? 0 : movements.frames[i - 1];
    const Index end = i < movements.frames.size() ? movements.frames[i] : recording.frames();
    const Excerpt excerpt = join_pieces(recording, diagnosis, options.reference,
                                        varied_pieces(recording, diagnosis, {first, end - first}), true);
    Stay stay = learn_stay(excerpt, options, whole, last);
    if (stay.relearned) {
      const Audio outputs = outputs_of(stay.solution, excerpt);
      assessments.push_back(assess(stay.solution, excerpt, outputs, options));
      unexplained += unexplained_share(stay.solution, excerpt, outputs);
    }
    if (i == 0) solution.filters = stay.solution.filters;
    if (i > 0 && (stay.relearned || last.relearned)) {
      const Piece piece{first - movements.uncertainty, 2 * movements.uncertainty};
      const Excerpt around = join_pieces(recording, diagnosis, options.reference, {piece}, false);
      solution.changes.push_back(
          {piece.first + moment_of_change(around, last.solution, stay.solution), stay.solution.filters});
    }
    last = std::move(stay);
  }
  if (assessments.empty()) return;
  solution.summary.assessment = std::ranges::max(assessments, {}, &Assessment::verdict);
  solution.summary.unexplained = unexplained / static_cast<double>(assessments.size());
  solution.summary.settings.stages.emplace_back("relearning where people moved");
}

}  // namespace unmix
