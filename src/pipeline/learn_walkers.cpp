#include "pipeline/learn_walkers.hpp"

#include "core/as_vector.hpp"
#include "core/statistics.hpp"
#include "model/stages.hpp"
#include "pipeline/solution.hpp"
#include "timeline/find_timeline.hpp"
#include "timeline/microphone_array.hpp"
#include "walking/crossings.hpp"
#include "walking/talker_count.hpp"
#include "walking/walkers.hpp"

namespace unmix {
namespace {

constexpr double shortest_walk_seconds = 4;

// No microphone is done without while people are followed.
bool has_lasting_faults(const Diagnosis& diagnosis, const Recording& recording) {
  Index frames = 0;
  for (const Fault& fault : diagnosis.faults) frames += fault.end - fault.first;
  return 20 * frames > recording.frames();
}

// The power of each output.
Eigen::ArrayXd powers_of(const Walkers& voices, const Progress& progress) {
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(voices.channels());
  const Index stretch = Walkers::stretch(voices.rate());
  for (Index first = 0; first < voices.frames(); first += stretch) {
    if (progress) progress("measuring", static_cast<double>(first) / static_cast<double>(voices.frames()));
    const Audio audio = voices.excerpt(first, std::min(stretch, voices.frames() - first));
    for (int k = 0; k < audio.channels(); ++k) sums[k] += as_vector(audio[k]).squaredNorm();
  }
  return sums / static_cast<double>(voices.frames());
}

Assessment assess_walk(const TalkerCount& talker_count, const Crossings& crossings, int microphones,
                       const Options& options) {
  constexpr float most_time_beside = 0.25F;
  if (talker_count.paths.talkers.size() == 1) {
    return {Verdict::doubtful, "There is one source, so nothing was separated from it but background.",
            "If there are more, give their number with -n."};
  }
  if (talker_count.may_be_more || talker_count.jumping_paths > 0 || !talker_count.is_plain) {
    return {Verdict::doubtful, "People walk, and an output may hold more than one of them.",
            options.sources > 0 ? "Check the number given to -n, or leave it out."
                                : "If you know how many people spoke, give that with -n."};
  }
  const char* advice = "Use more microphones, or set them further apart.";
  if (crossings.may_have_swapped)
    return {Verdict::doubtful, "Two people may have swapped outputs where their paths met.", advice};
  if (crossings.share > most_time_beside || std::ssize(talker_count.paths.talkers) > microphones)
    return {Verdict::doubtful, "People walk, and are often heard from much the same direction.", advice};
  return {Verdict::separated, "Each talker was followed along a path of their own.", ""};
}

// `parts` has the offsets and the filters that make `array`.
LearnedParts follow_talkers(Model::Parts parts, const Array& array, TalkerCount talker_count, const Excerpt& excerpt,
                            const Options& options) {
  const Crossings crossings = resolve_crossings(array, talker_count.paths);
  const int talkers = parts.sources = static_cast<int>(talker_count.paths.talkers.size());
  // Unless each output is to have its own microphone, all are taken to hear a talker alike.
  const int measured = options.reference.kind == Reference::Kind::own ? array.size() : 1;
  const Eigen::ArrayXXd heard =
      powers_of(Walkers(array, talker_count.paths, measured), options.progress).reshaped(measured, talkers);
  parts.walkers = descending_order(talkers, [&](int path) { return heard.col(path).maxCoeff(); });
  const Eigen::MatrixXd powers = Eigen::MatrixXd::NullaryExpr(talkers, excerpt.useful, [&](Index k, Index row) {
    return heard(row * measured / excerpt.useful, parts.walkers[k]) * square(excerpt.levels[row]);
  });
  Summary summary;
  for (const Image& image : choose_outputs(excerpt, options.reference, powers)) {
    parts.microphones.push_back(excerpt.channels[image.channel]);
    if (image.source < std::ssize(summary.sources)) continue;
    const double power = powers(image.source, std::min(image.channel, excerpt.useful - 1));
    summary.sources.push_back({parts.microphones.back(), decibels(power), {}});
  }
  parts.channels_per_source = static_cast<int>(parts.microphones.size()) / talkers;
  summary.mixing = Mixing::room;
  summary.settings = {.stages = {"following of walkers", "local angular mixture", "wiener filter"},
                      .frame_seconds = Walkers::frame_seconds,
                      .masked = true};
  summary.assessment = assess_walk(talker_count, crossings, array.size(), options);
  return {std::move(parts), std::move(summary)};
}

// Long filters cancel someone who is still better than a mask can. With microphones to spare, a walker leaks into them.
bool does_better(const LearnedParts& seated, const TalkerCount& talker_count, int microphones) {
  const auto talkers = static_cast<int>(talker_count.paths.talkers.size());
  // Someone who is mostly still is left to the filters, if those were learned anew after the move.
  if (talker_count.walkers == 0 &&
      (seated.parts.conversation || seated.parts.filter_banks.size() > 1 || !talker_count.is_plain))
    return true;
  // A conversation takes a walker for many people, but can count those whom a path leaps between.
  if (seated.parts.conversation)
    return talker_count.jumping_paths > 0 || (!talker_count.is_plain && (talkers == 1 || talker_count.may_be_more));
  const Verdict verdict = seated.summary.assessment.verdict;
  if (talkers == 1) return seated.parts.sources > 1 && verdict == Verdict::separated && !talker_count.is_plain;
  const int moving = talker_count.walkers > 0 ? talker_count.walkers : talker_count.movers;
  return moving == 1 && microphones == talkers && seated.parts.sources == talkers &&
         seated.summary.mixing == Mixing::room && verdict != Verdict::failed;
}

// The methods for people who sit can take one person on the move for several.
LearnedParts with_doubt(LearnedParts seated, const TalkerCount& talker_count, const Options& options) {
  const bool has_surplus = options.sources == 0 && seated.parts.sources > std::ssize(talker_count.paths.talkers);
  const bool is_unfit = has_surplus || (seated.parts.conversation && talker_count.walkers > 0);
  if (is_unfit && seated.summary.assessment.verdict == Verdict::separated) {
    seated.summary.assessment = {Verdict::doubtful, "Someone moves, and may be spread over several outputs.",
                                 options.sources > 0 ? "Ask people to keep to their places."
                                                     : "If you know how many people spoke, give that with -n."};
  }
  return seated;
}

// Every recording in a room pays for this, so it takes few microphones and little of the time.
bool anyone_moves(Conversation listened, const Recording& recording, const std::vector<float>& offsets, int wanted) {
  constexpr double glance_seconds = 20;
  const std::size_t size = listened.microphones.size();
  const std::size_t few = std::min<std::size_t>(size, 3);
  for (std::size_t m = 0; m < few; ++m) {
    listened.microphones[m] = listened.microphones[m * size / few];
    listened.gains[m] = listened.gains[m * size / few];
  }
  listened.microphones.resize(few);
  return count_talkers(measure_delays(array_of(listened, recording, offsets, {}), glance_seconds), wanted)
      .anyone_moves();
}

}  // namespace

std::optional<TalkerCount> find_walkers(const Recording& recording, const Diagnosis& diagnosis, const Excerpt& excerpt,
                                        const Options& options) {
  const bool allowed = !options.linear && !options.dereverb && excerpt.useful >= 2;
  if (!allowed || recording.seconds() < shortest_walk_seconds || has_lasting_faults(diagnosis, recording)) return {};
  const Conversation listened = with_microphones_of(excerpt);
  const std::vector<float> offsets = offsets_of(diagnosis);
  if (!anyone_moves(listened, recording, offsets, options.sources)) return {};
  TalkerCount talker_count = count_talkers(measure_delays(array_of(listened, recording, offsets, {})), options.sources);
  if (!talker_count.anyone_moves()) return {};
  return talker_count;
}

bool must_be_followed(const TalkerCount& talker_count, const Excerpt& excerpt) {
  const bool is_clear = talker_count.walkers > 0 && talker_count.is_plain && talker_count.jumping_paths == 0;
  return is_clear && (talker_count.walkers > 1 || std::ssize(talker_count.paths.talkers) != excerpt.useful);
}

LearnedParts learn_walkers(const Recording& recording, const Diagnosis& diagnosis, const Excerpt& excerpt,
                           TalkerCount talker_count, const Options& options) {
  const Conversation listened = with_microphones_of(excerpt);
  Model::Parts parts;
  parts.rate = recording.rate();
  parts.offsets = offsets_of(diagnosis);
  parts.filter_banks = {selection(recording.channels(), listened.microphones, listened.gains)};
  const Array array = array_of(listened, recording, parts.offsets, {});
  LearnedParts followed = follow_talkers(std::move(parts), array, std::move(talker_count), excerpt, options);
  followed.summary.timeline = timeline_of(followed.parts, recording, diagnosis, options.progress).timeline;
  return followed;
}

LearnedParts seated_or_followed(const Recording& recording, const Diagnosis& diagnosis, const Excerpt& excerpt,
                                LearnedParts seated, std::optional<TalkerCount> walkers, const Options& options) {
  if (!walkers) return seated;
  if (!must_be_followed(*walkers, excerpt) && does_better(seated, *walkers, excerpt.useful))
    return with_doubt(std::move(seated), *walkers, options);
  return learn_walkers(recording, diagnosis, excerpt, std::move(*walkers), options);
}

}  // namespace unmix
