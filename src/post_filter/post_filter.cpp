#include "post_filter/post_filter.hpp"

#include "core/as_vector.hpp"
#include "core/parallel.hpp"

namespace unmix {
namespace {

using namespace post_filter;

Index context_frames() { return round_up(network_reach() + 2, Features::block_frames) + Features::reach_frames; }

// The bleed that a track has left is hardly louder than what was cancelled there. Any more is its own sound.
void spare_own_sound(const Plane& cancelled_over_left, PartGains& gains) {
  gains.output = gains.output.max(1 - 2 * cancelled_over_left);
}

// From the gains to their difference from keeping the output alone.
PartGains changes_of(PartGains gains, float strength) {
  gains.output -= 1;
  for (Plane* plane : {&gains.output, &gains.others, &gains.residual}) {
    *plane *= strength;
    plane->topRows(untouched_bands) = 0;
  }
  return gains;
}

// The samples of a run, less the digital silence at either end.
Range sounding_samples(std::span<const float> samples, Range run, Index hop) {
  Range span{run.first * hop, (run.count + 1) * hop};
  while (span.count > 0 && samples[span.first] == 0) span = {span.first + 1, span.count - 1};
  while (span.count > 0 && samples[span.end() - 1] == 0) --span.count;
  return span;
}

}  // namespace

PostFilter::PostFilter(Outputs outputs, int rate, float strength)
    : outputs_(std::move(outputs)), stft_(frames_at(rate)), strength_(strength) {}

Index PostFilter::context() const { return context_frames() * stft_.hop() + 2 * block(); }

void PostFilter::filter(AudioView audio, MutableAudioView out) const {
  const Index hop = stft_.hop();
  // Frame 0 starts a hop before a block does, as in any other transform of the recording.
  const Index start = (context_frames() + 1) * hop;
  const Index frames = round_up(2 * context_frames() + ceil_div(out.frames(), hop), Features::block_frames);
  audio = audio.slice(context() - start, (frames + 1) * hop);
  const Range wanted_samples{start, out.frames()};
  const Range wanted = Range::between(context_frames(), ceil_div(wanted_samples.end(), hop));
  copy_frames(audio.channel(0, out.channels()), start, out);

  const Stretch stretch(audio, outputs_, stft_);
  parallel_for(outputs_.sources(), [&](Index index) {
    const auto source = static_cast<int>(index);
    for (const Range& run : stretch.runs_of(source)) {
      const Range changed = run.within(wanted);
      if (changed.count <= 0) continue;
      const Range seen = run.within(changed.widened(network_reach()));
      const Features features = stretch.features(source, run);
      const auto fill = [&](Index frame, float* rows) { features.fill(seen.first - run.first + frame, rows); };
      PartGains gains = run_network(seen.count, fill);
      if (outputs_.origin.track)
        spare_own_sound(features.rest_over_output().middleCols(seen.first - run.first, seen.count), gains);
      const PartGains changes = changes_of(std::move(gains), strength_);
      for (int output = source * outputs_.width; output < (source + 1) * outputs_.width; ++output) {
        const Audio change = stretch.change_in(output, changes, seen.first, changed);
        const Range span = sounding_samples(audio[output], run, hop).within(wanted_samples);
        if (span.count <= 0) continue;
        as_vector(out[output].subspan(span.first - start, span.count)) +=
            as_vector(change[0].subspan(span.first - changed.first * hop, span.count));
      }
    }
  });
}

}  // namespace unmix
