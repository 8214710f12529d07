#include "pipeline/conversation_verdict.hpp"

#include <fmt/format.h>

#include "conversation/fitted_weights.hpp"

namespace unmix {
namespace {

using namespace conversation_weights;

constexpr double least_gain_db = 3;

double noise_in_a_frame(const Conversation& conversation) {
  double sum = 0;
  for (Index bin = 0; bin < conversation.background.room.bins(); ++bin)
    sum += conversation.background.noise.get(0, bin).real();
  return sum;
}

double likely_gain_db(const Interference& against, std::size_t microphones) {
  const double overlap_left = microphones == 2 ? overlap_left_in_stereo : overlap_left_in_array;
  const double error = overlap_left * against.overlap + noise_left * against.noise + own_lost * against.own;
  return decibels(against.everything_else / (error + 1e-30));
}

bool are_alike(const Cluster& a, const Cluster& b) { return !were_split(a, b) && likeness(a, b) > one_place - doubt; }

// Why the count may be wrong, or nothing. Outputs are numbered as their files are.
std::string doubt_about_count(const ConversationAnalysis& analysis, bool told) {
  const std::vector<Cluster>& places = analysis.places.voices;
  const auto runs = runs_of(analysis.diarization.unplaced);
  const bool has_unplaced_speech = std::ranges::any_of(runs, [](Range run) { return run.count > 4 * block_frames; });
  if (analysis.all_moved) return "Everyone changes place at once, and may have changed outputs too.";
  if (analysis.places.has_stray || has_unplaced_speech)
    return "A sound that has no file of its own may be another talker.";
  if (analysis.owners.may_be_fewer) return "Two sources may be one person who changed seat.";
  for (std::size_t a = 0; a < places.size(); ++a) {
    const int source = analysis.owners.talkers[a] + 1;
    if (places[a].may_be_two || (!told && places[a].weakest_link < one_place + doubt))
      return fmt::format("Source {} may hold two people.", source);
    for (std::size_t b = 0; b < a; ++b) {
      const int other = analysis.owners.talkers[b] + 1;
      if (other == source && analysis.owners.forced) return fmt::format("Source {} seems to hold two people.", source);
      if (other != source && are_alike(places[a], places[b])) {
        return fmt::format("Sources {} and {} come from much the same place, and may be one person.",
                           std::min(source, other), std::max(source, other));
      }
    }
  }
  return "";
}

}  // namespace

bool has_places_alike(const ConversationAnalysis& analysis) {
  const std::vector<Cluster>& places = analysis.places.voices;
  for (std::size_t a = 0; a < places.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (analysis.owners.talkers[a] != analysis.owners.talkers[b] && are_alike(places[a], places[b])) return true;
    }
  }
  return false;
}

std::vector<Interference> interference_in(const ConversationAnalysis& analysis, const Conversation& conversation) {
  const Eigen::ArrayXXf& energy = analysis.diarization.energy;
  const double noise = noise_in_a_frame(conversation);
  std::vector<Interference> talkers(analysis.owners.count());
  Eigen::ArrayXd own(analysis.owners.count());
  for (Index t = 0; t < energy.cols(); ++t) {
    own = 0;
    for (Index k = 0; k < energy.rows(); ++k) own[analysis.owners.talkers[k]] += energy(k, t);
    // The noise is a part of what was heard.
    own *= std::max(0.05, 1 - noise / (own.sum() + 1e-30));
    for (int k = 0; k < own.size(); ++k) {
      talkers[k].own += own[k];
      talkers[k].everything_else += own.sum() - own[k] + noise;
      talkers[k].overlap += own[k] > 0 ? own.sum() - own[k] : 0;
      talkers[k].noise += own[k] > 0 ? noise : 0;
    }
  }
  return talkers;
}

double unexplained_share(const ConversationAnalysis& analysis, const Conversation& conversation) {
  const Diarization& found = analysis.diarization;
  const double noise = noise_in_a_frame(conversation) * static_cast<double>(found.active.colwise().any().count());
  return std::min(1.0, (noise + found.energy_between_turns) /
                           (found.energy.cast<double>().sum() + found.energy_between_turns + 1e-30));
}

Assessment assess_conversation(const ConversationAnalysis& analysis, const Conversation& conversation,
                               const Options& options) {
  if (analysis.owners.count() == 1) {
    return {Verdict::doubtful, "There is one source, so nothing was separated from it but background.",
            "If there are more, give their number with -n."};
  }
  if (const std::string reason = doubt_about_count(analysis, options.sources > 0); !reason.empty()) {
    return {Verdict::doubtful, reason,
            options.sources > 0 ? "Check the number given to -n, or leave it out."
                                : "If you know how many people spoke, give that with -n."};
  }
  const std::vector<Interference> talkers = interference_in(analysis, conversation);
  for (std::size_t k = 0; k < talkers.size(); ++k) {
    if (likely_gain_db(talkers[k], conversation.microphones.size()) - shortfall_db >= least_gain_db) continue;
    return {Verdict::doubtful, fmt::format("Source {} may be little cleaner than the microphone.", k + 1),
            "Bring the microphones nearer, or use more of them."};
  }
  return {Verdict::separated, "Each talker has a place and turns of their own.", ""};
}

}  // namespace unmix
