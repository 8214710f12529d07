#include "pipeline/learn.hpp"

#include "bins/delays.hpp"
#include "pipeline/learn_conversation.hpp"
#include "pipeline/learn_simultaneous.hpp"
#include "pipeline/learn_tracks.hpp"
#include "pipeline/learn_walkers.hpp"
#include "pipeline/much_overlap.hpp"
#include "pipeline/requests.hpp"

namespace unmix {
namespace {

// For people who keep to their places in a room, whether they take turns or not.
LearnedParts learn_seated(const Recording& recording, const Diagnosis& diagnosis, const Excerpt& excerpt,
                          bool is_partial, const Options& options) {
  std::optional<LearnedParts> in_turns = learn_conversation(recording, diagnosis, excerpt, Mixing::room, options);
  if (!in_turns) return learn_simultaneous(recording, diagnosis, excerpt, is_partial, options);
  return filters_for_much_overlap(*in_turns, recording, diagnosis, excerpt, is_partial, options)
      .value_or(std::move(*in_turns));
}

// The default method for microphones that hear delays and echoes.
LearnedParts learn_convolutive(const Recording& recording, const Diagnosis& diagnosis, const Excerpt& excerpt,
                               bool is_partial, const Options& options) {
  std::optional<TalkerCount> walkers = find_walkers(recording, diagnosis, excerpt, options);
  if (walkers && must_be_followed(*walkers, excerpt))
    return learn_walkers(recording, diagnosis, excerpt, std::move(*walkers), options);
  LearnedParts seated = learn_seated(recording, diagnosis, excerpt, is_partial, options);
  return seated_or_followed(recording, diagnosis, excerpt, std::move(seated), std::move(walkers), options);
}

// The default method for channels without delays. A matrix is exact for them, unless there are more sources than
// channels, or a walk has blurred the delays until they look like none.
LearnedParts learn_instantaneous(const Recording& recording, const Diagnosis& diagnosis, const Excerpt& excerpt,
                                 bool is_partial, const Options& options) {
  LearnedParts seated = learn_simultaneous(recording, diagnosis, excerpt, is_partial, options);
  if (!seated.parts.mask && seated.summary.assessment.verdict == Verdict::separated) return seated;
  std::optional<LearnedParts> in_turns =
      learn_conversation(recording, diagnosis, excerpt, Mixing::instantaneous, options);
  if (in_turns && in_turns->parts.sources > excerpt.useful) seated = std::move(*in_turns);
  return seated_or_followed(recording, diagnosis, excerpt, std::move(seated),
                            find_walkers(recording, diagnosis, excerpt, options), options);
}

// For microphones that all hear every source.
LearnedParts learn_array(const Recording& recording, const Diagnosis& diagnosis, const Options& options) {
  const bool instants = looks_at_instants(options.method) && !options.dereverb;
  const std::vector<Piece> pieces =
      instants ? scattered_pieces(recording) : varied_pieces(recording, diagnosis, {0, recording.frames()});
  const Excerpt excerpt = join_pieces(recording, diagnosis, options.reference, pieces, !instants);
  const bool is_partial = !instants && pieces[0].frames < recording.frames();
  if (options.method != Method::automatic)
    return learn_simultaneous(recording, diagnosis, excerpt, is_partial, options);
  if (has_delays(excerpt.microphones())) return learn_convolutive(recording, diagnosis, excerpt, is_partial, options);
  return learn_instantaneous(recording, diagnosis, excerpt, is_partial, options);
}

}  // namespace

Learned learn_examined(const Recording& recording, const Diagnosis& diagnosis, const Options& options,
                       std::vector<int> files) {
  check_request(options, recording.channels(), static_cast<int>(diagnosis.useful.size()));
  Diagnosis heeded = diagnosis;
  heeded.faults = faults_on(diagnosis.useful, diagnosis.faults, recording);
  files.resize(recording.channels());
  std::optional<LearnedParts> as_tracks = learn_tracks(recording, heeded, files, options);
  LearnedParts learned = as_tracks ? std::move(*as_tracks) : learn_array(recording, heeded, options);
  learned.parts.residual = options.residual;
  learned.parts.strength = static_cast<float>(strength_for(learned.summary, options));
  if (learned.parts.strength > 0) {
    learned.summary.settings.stages.emplace_back("post-filter");
    learned.summary.settings.masked = true;
  }
  learned.parts.dereverberated = options.dereverb;
  learned.summary.counted = options.sources == 0;
  learned.summary.diagnosis = diagnosis;
  std::ranges::copy(learned.notes, std::back_inserter(learned.summary.diagnosis.notes));
  return {Model(std::move(learned.parts)), std::move(learned.summary)};
}

}  // namespace unmix
