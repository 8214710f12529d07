// bench_post_filter_features: the post-filter's features, for tests/bench/post_filter to train on.
// Each job on standard input is seven integers, as `main` names them, and then the
// channels as floats: the outputs, and one residual for all or one each. The answer is the frame length and the number
// of runs; and for each run its source, first frame and number of frames, then its features by frame, name and band.
#include <cstdio>

#include "post_filter/stretch.hpp"

namespace {

using namespace unmix;
using namespace unmix::post_filter;

void put(Index number) { std::fwrite(&number, sizeof number, 1, stdout); }

void answer(AudioView audio, const Outputs& outputs, const Stft& stft) {
  const Stretch stretch(audio, outputs, stft);
  Index runs = 0;
  for (int source = 0; source < outputs.sources(); ++source) runs += std::ssize(stretch.runs_of(source));
  put(stft.size());
  put(runs);
  std::vector<float> rows(band_count * feature_count);
  for (int source = 0; source < outputs.sources(); ++source) {
    for (const Range& run : stretch.runs_of(source)) {
      for (const Index number : {Index{source}, run.first, run.count}) put(number);
      const Features features = stretch.features(source, run);
      for (Index frame = 0; frame < run.count; ++frame) {
        features.fill(frame, rows.data());
        std::fwrite(rows.data(), sizeof(float), rows.size(), stdout);
      }
    }
  }
  std::fflush(stdout);
}

}  // namespace

int main() {
  for (std::array<int, 7> job{}; std::fread(job.data(), sizeof job, 1, stdin) == 1;) {
    const auto [rate, samples, sources, residuals, masked, dereverberated, track] = job;
    Outputs outputs{{}, 1, 0, {masked != 0, dereverberated != 0, track != 0}};
    for (int source = 0; source < sources; ++source) outputs.residuals.push_back(source % residuals);
    const Stft stft = frames_at(rate);
    const Index frames = round_up(stft.frames_for(samples), Features::block_frames);
    Audio audio(sources + residuals, (frames + 1) * stft.hop(), rate);
    for (int channel = 0; channel < audio.channels(); ++channel) {
      if (std::fread(&audio[channel][stft.hop()], sizeof(float) * samples, 1, stdin) != 1) return 1;
    }
    answer(audio, outputs, stft);
  }
}
