#pragma once

#include <memory>
#include <vector>

#include "io/file.hpp"
#include "unmix/recording.hpp"

namespace unmix::io {

enum class Encoding { int16, int24, int32, float32 };

/// Where a file keeps interleaved samples, and how.
struct Layout {
  Encoding encoding = Encoding::float32;
  bool big_endian = false;
  Index offset = 0;
  int channels = 0;
  Index frames = 0;
  int rate = 0;
};

/// Samples read straight from their place in a file: by any number of threads, and converted and split into
/// channels in one step. libsndfile offers neither.
class StoredSamples final : public Recording {
 public:
  StoredSamples(File file, const Layout& layout) : file_(std::move(file)), layout_(layout) {}

  int channels() const override { return layout_.channels; }
  Index frames() const override { return layout_.frames; }
  int rate() const override { return layout_.rate; }
  void read(Index first, MutableAudioView block) const override;

 private:
  void read_inside(Index first, MutableAudioView block) const;

  File file_;
  Layout layout_;
};

/// Collects audio that can only be had in order, in a temporary file, and gives it back as a recording.
class Spool {
 public:
  Spool(int channels, int rate) : layout_{.channels = channels, .rate = rate} {}

  Index frames() const { return layout_.frames; }
  void append(const float* interleaved, Index frames);
  void append(AudioView block);
  /// For pieces in any order, from any thread: writes them `ahead` frames past the end, which only `extend` moves.
  void write_ahead(Index ahead, const float* interleaved, Index frames) const;
  void extend(Index frames) { layout_.frames += frames; }
  std::shared_ptr<const Recording> finish() && { return std::make_shared<StoredSamples>(std::move(file_), layout_); }

 private:
  File file_ = File::temporary();
  Layout layout_;
};

/// For a block that is read from frame `first` on: silences what lies outside the recording, and returns the rest with
/// its first frame.
std::pair<MutableAudioView, Index> silence_outside(const Recording& recording, Index first, MutableAudioView block);

/// Fills `to` with `convert` of each sample, frame after frame.
template <class Sample, class Convert>
void interleave(AudioView from, Buffer<Sample>& to, const Convert& convert) {
  const int channels = from.channels();
  to.resize(from.frames() * channels);
  constexpr Index run = 128;  // Frames that stay in the first cache while each channel is filled in.
  for (Index first = 0; first < from.frames(); first += run) {
    const Index end = std::min(first + run, from.frames());
    for (int channel = 0; channel < channels; ++channel) {
      const float* samples = from[channel].data();
      for (Index frame = first; frame < end; ++frame) to[frame * channels + channel] = convert(samples[frame]);
    }
  }
}

}  // namespace unmix::io
