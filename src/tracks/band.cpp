#include "tracks/band.hpp"

#include "core/as_vector.hpp"
#include "kernels/frames.hpp"

namespace unmix {

void Band::analyse(AudioView audio, const Stft& stft, Index column) {
  Fft fft(stft.size());
  const float* spectrum = reinterpret_cast<const float*>(fft.spectrum() + first_tile * tile_bins);
  for (int track = 0; track < audio.channels(); ++track) {
    for (Index t = 0; t * stft.hop() + stft.size() <= audio.frames(); ++t) {
      stft.load_frame(audio[track], t + stft.overlap() - 1, fft);
      fft.forward();
      kernels::split_into_cells(spectrum, heard.tiles(), heard.tile_stride(), heard.at(track, 0, column + t));
    }
  }
}

Audio samples_of(Range range, const Recording& tracks, std::span<const float> gains, const Stft& stft) {
  Audio audio = tracks.excerpt(range.first * stft.hop(), (range.count - 1) * stft.hop() + stft.size());
  for (int track = 0; track < audio.channels(); ++track) as_vector(audio[track]) *= gains[track];
  return audio;
}

}  // namespace unmix
