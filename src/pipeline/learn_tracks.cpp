#include "pipeline/learn_tracks.hpp"

#include <fmt/format.h>

#include "bins/delays.hpp"
#include "model/stages.hpp"
#include "pipeline/dereverb.hpp"
#include "pipeline/to_model.hpp"
#include "projection/whitening.hpp"
#include "spectral/response.hpp"
#include "timeline/find_timeline.hpp"
#include "timeline/microphone_array.hpp"
#include "tracks/fixed_filters.hpp"
#include "tracks/survey.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

// A matrix undoes a mix by gains exactly, unless there is next to nothing to undo. An orthogonal matrix leaves the
// channels uncorrelated too, but then some have no source of their own.
bool is_mix_by_gains(const Excerpt& excerpt, const TrackSurvey& survey) {
  constexpr double faint = 0.1;
  if (std::ranges::any_of(survey.set.paths, [](const BleedPath& path) { return path.lag != -path_lead; })) return false;
  const Eigen::MatrixXd covariance = moments(excerpt.microphones()).covariance;
  const Eigen::VectorXd scales = covariance.diagonal().cwiseMax(1e-30).cwiseSqrt().cwiseInverse();
  Eigen::MatrixXd correlations = scales.asDiagonal() * covariance * scales.asDiagonal();
  correlations.diagonal().setZero();
  return (correlations.cwiseAbs().maxCoeff() > faint || !survey.shared.empty()) && !has_delays(excerpt.microphones());
}

Assessment assess_tracks(const TrackSurvey& survey, const std::vector<BleedEnergy>& energies,
                         const std::vector<int>& channels, const Options& options) {
  constexpr double sure_log_odds = 3;
  constexpr double least_taken = 3;
  constexpr double inaudible = 1e-3;
  if (survey.owners.size() < 2) {
    return {Verdict::doubtful, "No two tracks have a source of their own.",
            "If the microphones stood together, leave out --tracks."};
  }
  if (!survey.shared.empty()) {
    return {Verdict::doubtful,
            fmt::format("Microphone {} has no source of its own, so it keeps what it shares with the others.",
                        channels[survey.shared[0]] + 1),
            "If that is not as meant, leave it out with --channels, or give --room."};
  }
  if (options.layout != Layout::tracks && log_odds_of_tracks(survey.features) < sure_log_odds) {
    return {Verdict::doubtful,
            "The microphones hear so much of each other's sources that they may have stood together.",
            "If each has a source of its own, give --tracks, and otherwise --room."};
  }
  for (const int track : survey.owners) {
    const BleedEnergy& energy = energies[track];
    if (energy.left * least_taken > energy.taken && energy.left > inaudible * energy.all) {
      return {Verdict::doubtful,
              fmt::format("The track of microphone {} may keep much of its bleed.", channels[track] + 1),
              "Bring each microphone nearer to its source."};
    }
  }
  return {Verdict::separated, "Each output has a sound of its own.", ""};
}

int track_of(int channel, const std::vector<int>& channels) {
  return static_cast<int>(std::ranges::find(channels, channel) - channels.begin());
}

// The outputs that the options ask for. There are none if the number of sources fits neither all tracks nor those with
// a source, or if a microphone that is no track is to be heard.
std::vector<TrackImage> images_for(const std::vector<int>& owners, const Diagnosis& diagnosis, const Options& options) {
  const auto tracks = static_cast<int>(diagnosis.useful.size());
  std::vector<int> heard_at;
  for (int channel = 0; channel < std::ssize(diagnosis.channels); ++channel) {
    const bool is_named =
        options.reference.kind == Reference::Kind::microphone && options.reference.microphone == channel;
    if (is_named || options.reference.kind == Reference::Kind::all)
      heard_at.push_back(track_of(channel, diagnosis.useful));
  }
  const bool only_owners = options.sources == std::ssize(owners) || (options.sources == 0 && !heard_at.empty());
  if (std::ranges::count(heard_at, tracks) > 0 || !(only_owners || options.sources == 0 || options.sources == tracks))
    return {};
  std::vector<TrackImage> images;
  for (int source = 0; source < tracks; ++source) {
    if (only_owners && std::ranges::count(owners, source) == 0) continue;
    for (const int track : heard_at.empty() ? std::vector{source} : heard_at) images.push_back({source, track});
  }
  return images;
}

FilterBank useful_channels(const Diagnosis& diagnosis) {
  return selection(static_cast<int>(diagnosis.channels.size()), diagnosis.useful,
                   std::vector<float>(diagnosis.useful.size(), 1));
}

// From the recording to its tracks without their late echo.
FilterBank drying_filters(const Recording& recording, const Diagnosis& diagnosis, const Options& options) {
  const Excerpt excerpt =
      join_pieces(recording, diagnosis, {}, varied_pieces(recording, diagnosis, {0, recording.frames()}), true);
  const Solution solution = solve_with_dereverberation(excerpt, options, [&](const Excerpt& dry) {
    Solution unchanged;
    std::vector<int> rows;
    for (const int channel : diagnosis.useful) {
      rows.push_back(track_of(channel, dry.channels));
      unchanged.outputs.push_back({unchanged.sources++, rows.back()});
    }
    unchanged.filters = selection(dry.useful, rows, std::vector<float>(rows.size(), 1));
    return unchanged;
  });
  return parts_for_recording(solution, excerpt, diagnosis).filter_banks[0];
}

// The first useful channel of each file, if each file has just one source.
std::optional<std::vector<int>> one_for_each_file(const std::vector<int>& owners, const std::vector<int>& useful,
                                                  const std::vector<int>& files) {
  std::vector<int> firsts;
  for (const int channel : useful) {
    if (firsts.empty() || files[firsts.back()] != files[channel]) firsts.push_back(channel);
  }
  const auto is_of_file = [&](int owner, int first) { return files[useful[owner]] == files[first]; };
  if (firsts.size() < 2 || firsts == useful || !std::ranges::equal(owners, firsts, is_of_file)) return {};
  return firsts;
}

Hint hint_for(const std::vector<int>& useful, const std::vector<int>& files, const Options& options) {
  if (options.layout == Layout::tracks) return Hint::told;
  const bool share_a_file =
      std::ranges::adjacent_find(useful, {}, [&](int channel) { return files[channel]; }) != useful.end();
  return share_a_file ? Hint::none : Hint::separate_files;
}

LearnedParts learned_parts_of(Model::Parts parts, const TrackExcerpt& excerpt, TrackSurvey survey,
                              const std::vector<TrackImage>& images, const Diagnosis& diagnosis,
                              const Options& options) {
  const std::vector<int>& channels = diagnosis.useful;
  const bool fixed =
      options.linear || std::ranges::any_of(images, [](TrackImage image) { return image.source != image.track; });
  TrackSet& set = survey.set;
  set.channels = channels;
  const std::vector<BleedEnergy> energies = learn_bleed(excerpt, std::move(survey.low), fixed, options.progress, set);

  Summary summary;
  summary.mixing = Mixing::close;
  summary.assessment = assess_tracks(survey, energies, channels, options);
  const double hop_seconds = excerpt.framing.hop_seconds;
  summary.settings = {.stages = {"bleed cancellation"},
                      .frame_seconds = 4 * hop_seconds,
                      .filter_seconds = static_cast<double>(set.before() + set.after() + 1) * hop_seconds};
  if (options.dereverb) summary.settings.stages.insert(summary.settings.stages.begin(), "weighted prediction error");
  parts.channels_per_source = static_cast<int>(std::ranges::count(images, images[0].source, &TrackImage::source));
  parts.sources = static_cast<int>(images.size()) / parts.channels_per_source;
  for (const TrackImage& image : images) {
    const int channel = channels[image.track];
    if (parts.microphones.size() % parts.channels_per_source == 0)
      summary.sources.push_back({channel, decibels(square(diagnosis.channels[channel].rms)), {}});
    parts.microphones.push_back(channel);
  }
  parts.linear = options.linear;
  parts.bridges_faults = !options.linear;
  if (fixed) {
    parts.filter_banks[0] = in_series(parts.filter_banks[0], fixed_filters(set, parts.rate, images));
  } else {
    parts.tracks = std::move(set);
  }
  return {std::move(parts), std::move(summary)};
}

}  // namespace

TrackExcerpt track_excerpt_of(const Recording& recording, const Diagnosis& diagnosis) {
  TrackExcerpt excerpt{filtered(recording, offsets_of(diagnosis), useful_channels(diagnosis)), {}, diagnosis.faults};
  for (const int channel : diagnosis.useful) {
    const double octaves = std::clamp(std::round(std::log2(diagnosis.channels[channel].rms)), -120.0, 120.0);
    excerpt.gains.push_back(static_cast<float>(std::exp2(-octaves)));
  }
  for (Fault& fault : excerpt.faults) fault.channel = track_of(fault.channel, diagnosis.useful);
  return excerpt;
}

std::optional<LearnedParts> learn_tracks(const Recording& recording, const Diagnosis& diagnosis,
                                         const std::vector<int>& files, const Options& options) {
  const std::vector<int>& channels = diagnosis.useful;
  if (options.method != Method::automatic || options.layout == Layout::room || channels.size() < 2) return {};
  const Hint hint = hint_for(channels, files, options);
  TrackExcerpt excerpt = track_excerpt_of(recording, diagnosis);
  std::optional<TrackSurvey> survey = survey_tracks(excerpt, hint);
  if (!survey) return {};

  const bool is_our_choice = options.channels.empty() && options.reference.kind == Reference::Kind::automatic;
  if (const auto firsts = one_for_each_file(survey->owners, channels, files); firsts && is_our_choice) {
    Diagnosis fewer = diagnosis;
    fewer.useful = *firsts;
    fewer.faults = faults_on(*firsts, diagnosis.faults, recording);
    if (std::optional<LearnedParts> learned = learn_tracks(recording, fewer, files, options)) {
      learned->notes.emplace_back("Each source is near a recorder of its own, so one channel of each file is used.");
      return learned;
    }
  }
  if (hint != Hint::told && (log_odds_of_tracks(survey->features) < 0 ||
                             is_mix_by_gains(join_pieces(recording, diagnosis, {}, survey->pieces, true), *survey)))
    return {};

  const std::vector<TrackImage> images = images_for(survey->owners, diagnosis, options);
  if (images.empty() && hint == Hint::told)
    throw Error(fmt::format(
        "-n or --reference does not fit the {} tracks; leave it out, or pick others with --channels", channels.size()));
  if (images.empty()) return {};
  Model::Parts parts;
  parts.rate = recording.rate();
  parts.offsets = offsets_of(diagnosis);
  parts.filter_banks = {options.dereverb ? drying_filters(recording, diagnosis, options) : useful_channels(diagnosis)};
  if (options.dereverb) {
    excerpt.tracks = filtered(recording, parts.offsets, parts.filter_banks[0]);
    survey->low = excerpt.band(0, excerpt.framing.low_tiles);
  }
  LearnedParts learned = learned_parts_of(std::move(parts), excerpt, std::move(*survey), images, diagnosis, options);
  learned.summary.timeline = timeline_of(learned.parts, recording, diagnosis, options.progress).timeline;
  return learned;
}

}  // namespace unmix
