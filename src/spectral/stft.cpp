#include "spectral/stft.hpp"

#include <numbers>

#include "core/parallel.hpp"
#include "kernels/frames.hpp"

namespace unmix {

Stft::Stft(Index size, int overlap) : overlap_(overlap), analysis_(size), synthesis_(size) {
  const auto length = static_cast<double>(size);
  const double energy = length * (overlap == 2 ? 0.5 : 0.375);
  const std::complex<double> step = std::polar(1.0, std::numbers::pi / length);
  std::complex<double> phase = 1;
  for (Index i = 0; i < size; ++i, phase *= step) {
    const double window = (overlap == 2 ? phase.imag() : square(phase.imag())) / std::sqrt(energy);
    analysis_[i] = static_cast<float>(window);
    // The squared windows add up to 1 / hop, and the inverse FFT gains `size`.
    synthesis_[i] = static_cast<float>(window / overlap);
  }
}

Stft Stft::of_seconds(double frame_seconds, int rate, int overlap) {
  return {nearest_fft_size(frame_seconds * rate), overlap};
}

void Stft::load_frame(std::span<const float> samples, Index frame, Fft& fft) const {
  const Index start = start_of(frame);
  const float* source = fft.samples();
  if (start >= 0 && start + size() <= std::ssize(samples)) {
    source = &samples[start];
  } else {
    copy_frames({samples.data(), 1, std::ssize(samples), 0, 0}, start, {fft.samples(), 1, size(), 0, 0});
  }
  kernels::multiply(source, analysis_.data(), size(), fft.samples());
}

void Stft::add_frame(Fft& fft, Index frame, std::span<float> samples) const {
  const Index start = start_of(frame);
  const Index first = std::max<Index>(0, -start);
  const Index end = std::min(size(), std::ssize(samples) - start);
  const Index whole = std::max<Index>(0, end - first) / tile_bins * tile_bins;
  kernels::multiply_add(fft.samples() + first, &synthesis_[first], whole, samples.data() + (start + first));
  for (Index i = first + whole; i < end; ++i) samples[start + i] += fft.samples()[i] * synthesis_[i];
}

Spectra Stft::analyse(AudioView audio) const {
  Spectra spectra(audio.channels(), bins(), frames_for(audio.frames()));
  parallel_ranges(spectra.columns(), ceil_div(spectra.columns(), 16), [&](Index first, Index end) {
    Fft fft(size());
    for (int channel = 0; channel < audio.channels(); ++channel) {
      for (Index frame = first; frame < end; ++frame) {
        load_frame(audio[channel], frame, fft);
        fft.forward_to(spectra.at(channel, 0, frame), spectra.tile_stride());
      }
    }
  });
  return spectra;
}

void Stft::synthesise(const Spectra& spectra, MutableAudioView out) const {
  parallel_for(out.channels(), [&](Index index) {
    const int channel = static_cast<int>(index);
    Fft fft(size());
    std::ranges::fill(out[channel], 0.0F);
    for (Index frame = 0; frame < spectra.columns(); ++frame) {
      fft.inverse_from(spectra.at(channel, 0, frame), spectra.tile_stride());
      add_frame(fft, frame, out[channel]);
    }
  });
}

}  // namespace unmix
