#include "pipeline/analyse_conversation.hpp"

#include <numeric>
#include <utility>

#include "conversation/covariances.hpp"
#include "conversation/fitted_weights.hpp"
#include "core/parallel.hpp"
#include "room/count.hpp"
#include "voice/speech_frames.hpp"

namespace unmix {
namespace {

void learn_places(const Array& array, const Places& places, Conversation& conversation) {
  conversation.places.resize(places.voices.size());
  conversation.background.others.clear();
  parallel_for(std::ssize(places.voices),
               [&](Index k) { conversation.places[k].onsets = learn_onsets(array, places.voices[k].runs()); });
  for (const Cluster& noise : places.noises)
    conversation.background.others.push_back(learn_onsets(array, noise.runs()));
}

// With a number to find, places are told apart more finely until there are enough.
Places places_among(const Array& array, const BinMatrices& room, const std::vector<Cluster>& clusters, int wanted) {
  Places places = choose_places(array, room, clusters, conversation_weights::one_place);
  for (const double finer : {0.1, 0.3}) {
    if (std::ssize(places.voices) < wanted)
      places = choose_places(array, room, clusters, conversation_weights::one_place + finer);
  }
  return places;
}

// Whoever is known, and has no voice in most of their frames, gets the candidate that has most of them.
void keep_known(const Flags& known, const std::vector<Cluster>& candidates, Places& places) {
  for (const auto& frames : known.rowwise()) {
    const auto share = [&](const Cluster& cluster) {
      const auto held =
          std::ranges::count_if(cluster.blocks, [&](Index block) { return frames[block * block_frames]; });
      return static_cast<double>(held * block_frames) / static_cast<double>(frames.count() + 1);
    };
    constexpr double least_share = 0.25;
    const auto holds_them = [&](const Cluster& cluster) { return share(cluster) > least_share; };
    const auto best = std::ranges::max_element(candidates, {}, share);
    if (best == candidates.end() || !holds_them(*best) || std::ranges::any_of(places.voices, holds_them)) continue;
    std::erase_if(places.noises, holds_them);
    places.voices.push_back(*best);
  }
}

// How often the floor passes from one place to another.
int changes_of_turn(const Flags& active) {
  int changes = -1;
  for (Index t = 0, last = -1, held = 0; t < active.cols(); ++t) {
    held = active.col(t).count() == 1 ? held + 1 : 0;
    Index place = 0;
    active.col(t).cast<int>().maxCoeff(&place);
    if (held == 2 * block_frames && place != std::exchange(last, place)) ++changes;
    if (held > 0 && t + 1 < active.cols() && !active(place, t + 1)) held = 0;
  }
  return changes;
}

// Where people talk at once or walk, the places account for little of the speech, or are heard in each other.
bool places_explain(const ConversationAnalysis& analysis, int microphones) {
  constexpr double least_accounted_for = 0.6;
  const auto talking = analysis.diarization.active.colwise().count().eval();
  const auto frames = static_cast<double>((talking > 0).count() + 1);
  double accounted_for = -analysis.diarization.crosstalk;
  for (const Cluster& place : analysis.places.voices)
    accounted_for += static_cast<double>(place.blocks.size() * block_frames) / frames;
  // With a microphone for each, fixed filters do better in much overlap, and need nobody to be heard alone.
  const double most_overlap = analysis.diarization.active.rows() <= microphones ? 0.45 : 0.65;
  return accounted_for > least_accounted_for && static_cast<double>((talking > 1).count()) < most_overlap * frames;
}

// People who all talk at once can seem to be one place and then another, as they move or one of them pauses, and so can
// the notes of a tune. So where the floor seldom changes hands, the places are tested for holding speech, of one voice.
bool take_turns(const Array& array, const Diarization& diarization, std::uint64_t seed) {
  constexpr Index floor_frames = 5 * block_frames;
  constexpr std::size_t places_to_check = 3;
  constexpr int often = 8;
  std::vector<std::vector<Range>> solos;
  for (Index k = 0; k < diarization.active.rows(); ++k) solos.push_back(diarization.alone(k, array));
  std::erase_if(solos, [](const auto& runs) {
    return std::ranges::none_of(runs, [](Range run) { return run.count >= floor_frames; });
  });
  if (solos.size() < 2) return false;
  if (changes_of_turn(diarization.active) >= often) return true;
  const auto frames_in = [](const std::vector<Range>& runs) {
    return std::accumulate(runs.begin(), runs.end(), 0.0,
                           [](double sum, Range run) { return sum + static_cast<double>(run.count); });
  };
  std::ranges::stable_sort(solos, std::greater(), frames_in);
  Eigen::ArrayXd votes(std::min(places_to_check, solos.size()));
  Eigen::ArrayXd glides(votes.size());
  parallel_for(votes.size(), [&](Index i) {
    const Audio alone = sampled_audio(array, solos[i], 8);
    glides[i] = gliding_share(speech_frames(alone));
    votes[i] = frames_in(solos[i]) *
               std::tanh(log_odds_of_count(alone.channel(0, std::min(alone.channels(), 4)), 2, seed) / 3);
  });
  constexpr double echo_allowance = 0.05;  // Echoes hold a pitch.
  return votes.sum() < 0 && glides.maxCoeff() > least_gliding_share - echo_allowance;
}

// If at some moment people stop using all of their places and go on from others, as when the recorder is moved: how
// many places are in use at once. Otherwise 0.
int places_around_a_move(const Flags& places) {
  constexpr Index floor_frames = 2 * block_frames;
  constexpr double stray = 0.15;  // Of a place's frames, on the wrong side.
  // People who each speak once never return to a place either, but one turn may be spoken on the way.
  std::vector<Index> seats;
  for (Index k = 0; k < places.rows(); ++k) {
    if (std::ranges::count_if(runs_of(places.row(k)), [](Range run) { return run.count >= floor_frames; }) >= 2)
      seats.push_back(k);
  }
  if (std::ssize(seats) + 1 < places.rows()) return 0;
  const Flags active = places(seats, Eigen::indexing::all);
  const Eigen::ArrayXd all = active.cast<double>().rowwise().sum();
  Eigen::ArrayXd before = Eigen::ArrayXd::Zero(active.rows());
  for (Index t = 0; t < active.cols(); ++t) {
    before += active.col(t).cast<double>() / all;
    const Index ended = (before > 1 - stray).count();
    const Index to_come = (before < stray).count();
    if (ended + to_come == active.rows() && std::min(ended, to_come) >= 2)
      return static_cast<int>(std::max(ended, to_come));
  }
  return 0;
}

}  // namespace

std::optional<ConversationAnalysis> analyse_conversation(const Array& array, Conversation& conversation,
                                                         const Options& options, const Flags& known) {
  const BinMatrices& room = conversation.background.room = learn_room(array);
  ConversationAnalysis analysis;
  const std::vector<Cluster> candidates = candidates_among(array, scan_for_places(array, room, options.progress));
  analysis.places = places_among(array, room, candidates, options.sources);
  keep_known(known, candidates, analysis.places);
  learn_places(array, analysis.places, conversation);
  if (split_shared_places(array, room, analysis.places)) learn_places(array, analysis.places, conversation);
  if (std::ssize(conversation.places) < std::max(2, options.sources)) return {};

  conversation.background.noise = learn_noise(array);
  analysis.diarization = diarize(array, conversation, options.progress);
  if (!places_explain(analysis, array.size()) || !take_turns(array, analysis.diarization, options.seed)) return {};
  analysis.owners = assign_talkers(array, analysis.places.voices, analysis.diarization, options.sources);
  // After such a move the same people are likely to be there, and their voices need only tell who is who.
  const int present = options.sources == 0 ? places_around_a_move(analysis.diarization.active) : 0;
  analysis.all_moved = present > 0 && present < analysis.owners.count();
  if (analysis.all_moved)
    analysis.owners = assign_talkers(array, analysis.places.voices, analysis.diarization, present);
  conversation.unknown_share = static_cast<float>(analysis.diarization.unknown);
  return analysis;
}

}  // namespace unmix
