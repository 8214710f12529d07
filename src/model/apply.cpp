#include "core/parallel.hpp"
#include "model/applier.hpp"

namespace unmix {
namespace {

void report(const Options& options, Index done, Index frames) {
  if (options.progress) options.progress("separating", static_cast<double>(done) / static_cast<double>(frames));
}

}  // namespace

void apply(const Model& model, const Recording& recording, const BlockSink& sink, const Options& options) {
  with_threads(options.threads, [&] {
    Applier applier(model, recording);
    const Index stretch = applier.stretch();
    const Index batch = std::min(4 * stretch, recording.frames());
    Audio filling = Audio::uninitialised(applier.outputs(), batch, recording.rate());
    Audio filled = Audio::uninitialised(applier.outputs(), batch, recording.rate());
    // One task hands on the last batch while the others compute the next.
    for (Index first = 0, waiting = 0; first < recording.frames() || waiting > 0; first += waiting) {
      report(options, first, recording.frames());
      const Index count = std::min(batch, recording.frames() - first);
      applier.prepare(first, first + count);
      parallel_for(1 + ceil_div(count, stretch), [&](Index task) {
        const Index at = (task - 1) * stretch;
        if (task > 0) applier.fill(first + at, filling.slice(at, std::min(stretch, count - at)));
        if (task == 0 && waiting > 0) sink(filled.slice(0, waiting));
      });
      std::swap(filling, filled);
      waiting = count;
    }
  });
}

Audio apply(const Model& model, AudioView audio, const Options& options) {
  Audio out;
  with_threads(options.threads, [&] {
    const MemoryRecording recording(audio);
    Applier applier(model, recording);
    out = Audio::uninitialised(applier.outputs(), audio.frames(), audio.rate());
    const Index batch = std::max<Index>(4, (Index{1} << 21) / applier.stretch()) * applier.stretch();
    for (Index start = 0; start < audio.frames(); start += batch) {
      report(options, start, audio.frames());
      applier.prepare(start, start + batch);
      parallel_ranges(std::min(batch, audio.frames() - start), applier.stretch(), [&](Index first, Index end) {
        applier.fill(start + first, out.slice(start + first, end - first));
      });
    }
  });
  return out;
}

}  // namespace unmix
