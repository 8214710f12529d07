#include "live/place_learner.hpp"

#include "conversation/covariances.hpp"
#include "live/causal_fit.hpp"
#include "model/stages.hpp"
#include "pipeline/analyse_conversation.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/response.hpp"
#include "timeline/microphone_array.hpp"

namespace unmix {
namespace {

Index frames_in(const std::vector<Range>& runs) {
  Index frames = 0;
  for (const Range& run : runs) frames += run.count;
  return frames;
}

Flags known_solos(const LiveMemory::Recalled& recalled, int outputs, Index frames) {
  return Flags::NullaryExpr(outputs, frames, [&](Index output, Index frame) {
    return recalled.soloists[frame * std::ssize(recalled.soloists) / frames] == output;
  });
}

// The Wiener filter for two places that are equally loud, within the latency. Each of `covariances` has a row for its
// output below those of the microphones.
std::vector<FilterBank> pair_filters(const std::vector<BinMatrices>& covariances, const Conversation& conversation,
                                     const LivePlan& plan) {
  const auto count = static_cast<int>(conversation.microphones.size());
  Eigen::MatrixXf from_stream = Eigen::MatrixXf::Zero(count, plan.channels);
  for (int m = 0; m < count; ++m) from_stream(m, conversation.microphones[m]) = conversation.gains[m];
  std::vector<FilterBank> filters;
  for (std::size_t later = 1; later < covariances.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      BinMatrices both = some_rows(covariances[earlier], 0, count);
      BinMatrices other = some_rows(covariances[later], 0, count);
      as_array(both) += as_array(other);
      load_diagonal(both, 1e-4F, 1e-9F);
      const FilterBank target = filters_from_stft(product(some_rows(covariances[earlier], count, 1), inverse(both)));
      // The fit is to be closest where speech is loudest.
      const double bin_hz = plan.learner_rate() / 2.0 / static_cast<double>(both.bins() - 1);
      scale_rows(both, [&](int /*row*/, Index bin) {
        return static_cast<float>(5 / (1 + square(static_cast<double>(bin) * bin_hz / 600)));
      });
      filters.push_back(at_stream_rate(after_matrix(from_stream, within_latency(target, both, plan)), plan));
    }
  }
  return filters;
}

// Each talker's solos on the reference microphone, and silence elsewhere.
Audio solos_of(const std::vector<std::vector<Range>>& alone, const TalkerAssignment& owners, AudioView reference,
               Index hop) {
  Audio solos(owners.count(), reference.frames(), reference.rate());
  for (std::size_t place = 0; place < alone.size(); ++place) {
    for (const Range& run : alone[place]) {
      const Index first = std::min(run.first * hop, solos.frames());
      copy_frames(reference, first,
                  solos.channel(owners.talkers[place]).slice(first, std::min(run.count * hop, solos.frames() - first)));
    }
  }
  return solos;
}

// For each of `pieces` equal parts, the output that is alone for most of it, or -1.
std::vector<int> soloists_in(AudioView solos, const std::vector<int>& outputs, Index pieces) {
  const Index frames = solos.frames() / pieces;
  std::vector<int> soloists(pieces, -1);
  for (Index i = 0; i < pieces; ++i) {
    for (int k = 0; k < solos.channels(); ++k) {
      if (std::ranges::count(solos[k].subspan(i * frames, frames), 0.0F) < frames * 2 / 5) soloists[i] = outputs[k];
    }
  }
  return soloists;
}

}  // namespace

std::optional<LiveModel> learn_live_places(const LiveMemory::Recalled& recalled, const LivePlan& plan,
                                           LiveMemory& memory, OutputAssignment& assignment) {
  const Excerpt& excerpt = recalled.excerpt;
  Conversation conversation = with_microphones_of(excerpt);
  std::vector<int> rows;
  for (const int channel : conversation.microphones) rows.push_back(reference_in(excerpt, channel));
  std::vector<float> gains(rows.size(), 1);
  const MemoryRecording recording(excerpt.audio);
  const std::vector<float> centred(recording.channels());
  const Array array{filtered(recording, centred, selection(recording.channels(), rows, gains)), {}};
  Options options;
  options.seed = plan.options.seed;
  std::optional<ConversationAnalysis> heard =
      analyse_conversation(array, conversation, options, known_solos(recalled, plan.options.sources, array.frames()));
  if (!heard) return {};
  if (heard->owners.count() > plan.options.sources)
    heard->owners = assign_talkers(array, heard->places.voices, heard->diarization, plan.options.sources);

  const int reference = reference_in(excerpt, plan.options.reference);
  rows.push_back(reference);
  gains.push_back(static_cast<float>(excerpt.levels[reference]));
  const Array with_output{filtered(recording, centred, selection(recording.channels(), rows, gains)), {}};
  // With more microphones, short frames tell two talkers apart well enough.
  const bool needs_pairs = array.size() <= 3;
  const Stft long_frames = Stft::of_seconds(0.5, excerpt.audio.rate(), 2);
  std::vector<std::vector<Range>> alone;
  std::vector<BinMatrices> long_covariances;
  for (Index k = 0; k < std::ssize(conversation.places); ++k) {
    alone.push_back(heard->diarization.alone(k, array));
    // In stereo, others can seem to speak all through the turns of a quiet talker.
    const Cluster& voice = heard->places.voices[k];
    if (2 * frames_in(alone.back()) < std::ssize(voice.blocks) * block_frames) alone.back() = voice.runs();
    const Audio sound = sampled_audio(with_output, alone.back(), 30);
    conversation.places[k].short_covariance =
        spatial_covariance(array.framing.short_frames().analyse(sound), array.size());
    if (needs_pairs) long_covariances.push_back(spatial_covariance(long_frames.analyse(sound), array.size()));
  }
  std::vector<FilterBank> pairs = pair_filters(long_covariances, conversation, plan);

  const Audio solos =
      solos_of(alone, heard->owners, excerpt.audio.channel(reference), array.framing.short_frames().hop());
  const std::vector<int> outputs = assignment.assign(solos, excerpt, ChannelMap(excerpt, plan.channels));
  for (std::size_t k = 0; k < alone.size(); ++k) conversation.places[k].talker = outputs[heard->owners.talkers[k]];
  memory.note_solos(recalled, soloists_in(solos, outputs, std::ssize(recalled.pieces)));
  return LiveModel{excerpt.channels[reference], recalled.offsets, {}, std::move(conversation), std::move(pairs)};
}

}  // namespace unmix
