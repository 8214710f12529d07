#include "job/model_fit.hpp"

#include <fmt/format.h>

#include "model/stages.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

// Sources are uncorrelated, so the power of the outputs of one microphone adds up to no more than its own. Filters that
// do not fit give outputs that are too loud, and cancel each other. This is by how much, in dB, as a mean over the bins
// from 250 Hz to 4 kHz.
double excess_db(const Model::Parts& parts, const Recording& recording, const Timeline& timeline) {
  constexpr Index probes = 6;
  const Stft stft = Stft::of_seconds(0.064, recording.rate(), 2);
  const Index frames = std::min<Index>(Index{2} * recording.rate(), recording.frames() / probes);
  const Index bins = std::min<Index>(256, stft.bins());
  Eigen::ArrayXXd given = Eigen::ArrayXXd::Zero(bins, recording.channels());
  Eigen::ArrayXXd heard = given;
  const auto add_power = [&](AudioView audio, Eigen::ArrayXXd& sums, int microphone) {
    const Spectra spectra = stft.analyse(audio);
    const BinMatrices power = covariance(spectra, spectra);
    for (Index bin = 0; bin < bins; ++bin) sums(bin, microphone) += power.get(0, bin).real();
  };
  std::pair<int, SharedRecording> seating{-1, nullptr};
  for (Index probe = 0; frames > 0 && probe < probes; ++probe) {
    const Index first = recording.frames() / probes * probe;
    const Segment& segment = *std::ranges::upper_bound(timeline, first + frames / 2, {}, &Segment::end);
    if (!segment.untrusted.empty()) continue;
    if (const int place = segment.active[0].place; place != seating.first)
      seating = {place, separated(recording, parts, place)};
    const Audio outputs = seating.second->excerpt(first, frames);
    const Audio microphones = recording.excerpt(first, frames);
    for (int output = 0; output < parts.outputs(); ++output)
      add_power(outputs.channel(output), given, parts.microphones[output]);
    for (int channel = 0; channel < recording.channels(); ++channel)
      add_power(microphones.channel(channel), heard, channel);
  }
  const Eigen::ArrayXXd ratios = 10 * ((given + 1e-30) / (heard + 1e-30)).log10();
  double most = 0;
  for (const int microphone : parts.microphones)
    most = std::max(most, ratios.col(microphone).tail(bins - tile_bins).mean());
  return most;
}

}  // namespace

void refuse_dead_microphones(const Model& model, const Diagnosis& diagnosis) {
  for (int channel = 0; channel < model.channels() && !diagnosis.useful.empty(); ++channel) {
    const ChannelState state = diagnosis.channels[channel].state;
    const bool is_dead =
        state == ChannelState::silent || state == ChannelState::hiss || state == ChannelState::timecode;
    // In a mix by gains, a channel is silent whenever its sources are.
    const bool needs_it = model.parts().filter_banks[0].taps > 1 || model.parts().mask || model.parts().conversation ||
                          !model.parts().walkers.empty();
    if (!is_dead || !needs_it || !model.parts().listens_to(channel)) continue;
    throw Error(
        fmt::format("the model needs channel {}, which holds no microphone here. Check the order of the channels, or "
                    "run separate on this recording",
                    channel + 1));
  }
}

std::vector<std::string> notes_on_fit(const Model& model, const Recording& recording, const FoundTimeline& found) {
  constexpr double most_excess_db = 1.5;
  const char* advice =
      "If people or microphones have moved, or the channels are in another order, run separate on this recording.";
  const std::optional<Conversation>& conversation = model.parts().conversation;
  if (conversation && found.unknown_share > 2 * conversation->unknown_share + 0.035)
    return {fmt::format("The model does not fit: speech comes from seats that it does not know. {}", advice)};
  if (!conversation && model.parts().walkers.empty() &&
      excess_db(model.parts(), recording, found.timeline) > most_excess_db)
    return {fmt::format("The model does not fit: its outputs are louder than the microphones. {}", advice)};
  return {};
}

}  // namespace unmix
