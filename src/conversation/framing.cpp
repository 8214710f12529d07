#include "conversation/framing.hpp"

#include "core/parallel.hpp"

namespace unmix {
namespace {

constexpr Index low_size = 512;

}  // namespace

Framing::Framing(int rate)
    : short_(Stft::of_seconds(0.064, rate, 2)),
      low_(std::min(low_size, short_.size()), 2),
      long_(4 * hops_in_long_hop * low_.hop(), 4) {}

Index Framing::speech_bins() const { return std::min<Index>(384, short_.bins() - 1); }

// Cutting off the higher bins blurs the last tile before them.
Index Framing::low_bins() const { return low_.bins() - 1 - tile_bins; }

Spectra Framing::analyse(const Recording& recording, Range range, Index bins) const {
  constexpr Index in_cache = 32;
  Spectra spectra(recording.channels(), bins, range.count);
  parallel_ranges(range.count, in_cache, [&](Index first, Index end) {
    const Audio audio = recording.excerpt((range.first + first - 1) * short_.hop(), (end - first + 1) * short_.hop());
    Fft fft(short_.size());
    for (int channel = 0; channel < audio.channels(); ++channel) {
      for (Index frame = first; frame < end; ++frame) {
        short_.load_frame(audio[channel], frame - first + 1, fft);
        fft.forward_to(spectra.at(channel, 0, frame), spectra.tile_stride(), spectra.tiles());
      }
    }
  });
  return spectra;
}

Audio Framing::low_band(const Spectra& spectra) const {
  Audio low = Audio::uninitialised(spectra.rows(), (spectra.columns() - 1) * low_.hop(), 1);
  low_.synthesise(spectra, low);
  return low;
}

void Framing::add_low_band(std::span<const float> low, Index skipped, Range range, std::span<float> audio) const {
  Fft narrow(low_.size());
  Fft wide(short_.size());
  for (Index frame = range.first; frame < range.end(); ++frame) {
    low_.load_frame(low, skipped + frame, narrow);
    narrow.forward();
    std::fill(std::copy_n(narrow.spectrum(), low_bins(), wide.spectrum()), wide.spectrum() + wide.bins(), 0.0F);
    wide.inverse();
    short_.add_frame(wide, frame, audio);
  }
}

}  // namespace unmix
