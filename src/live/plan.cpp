#include "live/plan.hpp"

#include <fmt/core.h>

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
  if (options.sources < 1 || options.sources > channels) {
    throw Error(fmt::format("live, {0} microphones give from 1 to {0} sources, not {1}", channels, options.sources));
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

// About twice what the slowest round takes on one core of a desktop processor: bench_live sets the two side by side.
double allowance_seconds(const LivePlan& plan) {
  const double work = plan.options.sources * (plan.options.sources + plan.microphones) / 8.0;
  return 0.33 * work * plan.rate / plan.rate_factor / 16000;
}

}  // namespace

LivePlan::LivePlan(int channel_count, int frame_rate, const LiveOptions& asked)
    : channels(channel_count), rate(frame_rate), options(asked) {
  if (options.sources == 0) options.sources = LiveOptions().sources;
  check(channels, rate, options);
  microphones = std::min(channels, std::max(8, options.sources));
  rate_factor = rate_factor_for(rate);
  const auto latency = static_cast<Index>(options.latency_seconds * rate + 1e-6);
  // Longer blocks take less work, and leave less of the latency for looking ahead.
  block = nearest_fft_size(2 * std::min(static_cast<double>(latency) / 4, 0.016 * rate)) / 2;
  lead = latency - block;
  if (lead < 0) {
    throw Error(fmt::format("at {} Hz the latency must be at least {:g} ms", rate, std::ceil(1000 * seconds(block))));
  }
  taps = round_up(lead + static_cast<Index>(echo_seconds * rate), block);
  piece = round_up(rate / 2, block);
  round = piece * static_cast<Index>(std::ceil(allowance_seconds(*this) / seconds(piece)));
}

}  // namespace unmix
