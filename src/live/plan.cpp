#include "live/plan.hpp"

#include <fmt/format.h>

#include "conversation/conversation.hpp"
#include "conversation/framing.hpp"
#include "core/numbers.hpp"
#include "spectral/fft.hpp"
#include "unmix/diagnosis.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

constexpr double echo_seconds = 0.3;  // How far back the filters reach.

void check(int channels, int rate, const LiveOptions& options) {
  if (const std::string why = past_limits(channels, rate); !why.empty()) throw Error(why);
  if (channels < 2) throw Error(fmt::format("separation needs at least 2 microphones, not {}", channels));
  if (const int most = std::max(channels, most_talkers); options.sources < 1 || options.sources > most) {
    throw Error(fmt::format("live, {} microphones give from 1 to {} sources, not {}", channels, most, options.sources));
  }
  if (!(options.strength >= 0 && options.strength <= 1)) {
    throw Error(fmt::format("the strength must be from 0 to 1, not {:g}", options.strength));
  }
  if (options.reference < 0 || options.reference >= channels) {
    throw Error(fmt::format("there is no microphone {} to take as the reference: the stream has {}",
                            Index{options.reference} + 1, channels));
  }
  if (!(options.latency_seconds >= shortest_latency_seconds && options.latency_seconds <= longest_latency_seconds)) {
    throw Error(fmt::format("the latency must be from {:g} to {:g} ms, not {:g}", 1000 * shortest_latency_seconds,
                            1000 * longest_latency_seconds, 1000 * options.latency_seconds));
  }
}

// Above 10 kHz a voice has next to nothing, and learning there would cost more than all below.
int rate_factor_for(int rate) {
  constexpr int least_rate = 22000;
  int factor = 1;
  for (const int candidate : {2, 4, 8, 16}) {
    if (rate % candidate == 0 && rate / candidate >= least_rate) factor = candidate;
  }
  return factor;
}

}  // namespace

LivePlan::LivePlan(int channel_count, int frame_rate, const LiveOptions& asked)
    : channels(channel_count), rate(frame_rate), options(asked) {
  if (options.sources == 0) options.sources = LiveOptions().sources;
  check(channels, rate, options);
  microphones = std::min(channels, std::max(8, options.sources));
  rate_factor = rate_factor_for(rate);
  latency = static_cast<Index>(options.latency_seconds * rate + 1e-6);
  // Longer blocks take less work, and leave less of the latency for looking ahead.
  constexpr Index shortest_block = 32;
  const double wanted_block = std::min(static_cast<double>(latency) / 4, 0.016 * rate);
  block = wanted_block < 1.5 * shortest_block ? shortest_block : nearest_fft_size(2 * wanted_block) / 2;
  lead = latency - 2 * block;
  if (lead < 0) {
    throw Error(
        fmt::format("at {} Hz the latency must be at least {:g} ms", rate, std::ceil(1000 * seconds(2 * block))));
  }
  taps = round_up(lead + static_cast<Index>(echo_seconds * rate), block);
  frame = rate_factor * Framing(learner_rate()).short_frames().size();
  piece = round_up(rate / 2, block);
}

double LivePlan::filter_seconds(int sources, double audio_seconds) const {
  return 0.008 * sources * (sources + microphones) * audio_seconds * learner_rate() / 16000;
}

double LivePlan::places_seconds(double audio_seconds) const {
  return 0.004 * std::min(microphones, 8) * audio_seconds * learner_rate() / 16000;
}

Index LivePlan::round_for(double allowed_seconds) const {
  return piece * std::max<Index>(1, static_cast<Index>(std::ceil(allowed_seconds / seconds(piece))));
}

}  // namespace unmix
