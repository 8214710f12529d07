#include "room/low_band.hpp"

#include "room/lbfgs.hpp"
#include "spectral/response.hpp"
#include "spectral/stft.hpp"
#include "spectral/with_bins.hpp"

namespace unmix {

int decimation_for(double hz, int rate) {
  int factor = 1;
  for (const int larger : {2, 3, 4, 6, 8, 12, 16, 24}) {
    if (0.56 * rate / larger >= hz) factor = larger;
  }
  return factor;
}

Audio low_band(AudioView audio, int factor) {
  constexpr Index size = 512;
  const Stft slow(size, 2);
  Audio low = Audio::uninitialised(audio.channels(), ceil_div(audio.frames(), factor), audio.rate() / factor);
  slow.synthesise(with_bins(Stft(size * factor, 2).analyse(audio), slow.bins()), low);
  return low;
}

FilterBank low_band(const FilterBank& filters, int factor) {
  const Index taps = ceil_div(filters.taps, factor);
  const Index size = next_fft_size(taps);
  return taps_of(with_bins(response_of(filters, factor * size), size / 2 + 1), taps, filters.lead / factor);
}

FilterBank with_low_band(const FilterBank& filters, FilterBank low, int factor) {
  FilterBank joined = trimmed(filters, factor * low.taps, factor * low.lead);
  as_vector(low) -= as_vector(low_band(joined, factor));
  as_vector(joined) += as_vector(upsampled(low, factor));
  return joined;
}

}  // namespace unmix
