#include <doctest/doctest.h>

#include "bins/permutation.hpp"
#include "core/random.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"
#include "support/samples.hpp"

using namespace unmix;

TEST_CASE("shuffled bins of three voices are put back in order") {
  const Spectra spectra = Stft(1024, 4).analyse(test::voices(3, 8, 8000));
  BinMatrices steering(3, spectra.bins(), 2);
  Alignment shuffle;
  Random random(1);
  for (Index bin = 0; bin < spectra.bins(); ++bin) {
    const int turn = random.below(3);
    const int sense = 1 + random.below(2);
    for (int k = 0; k < 3; ++k) {
      shuffle.push_back((turn + sense * k) % 3);
      steering.set(k, bin, 0, 1);
      steering.set(k, bin, 1,
                   std::polar(1.0F, static_cast<float>(0.01 * (k - 1) * static_cast<double>(bin) + random.normal())));
    }
  }
  const RealGrid power = output_power(identity(3, spectra.bins(), 3), spectra);
  const Alignment found = align_bins(reordered(power, shuffle), reordered(steering, shuffle));
  const auto voice_at = [&](Index bin, int k) { return shuffle[bin * 3 + found[bin * 3 + k]]; };
  Index right = 0;
  for (Index bin = 0; bin < spectra.bins(); ++bin)
    right += voice_at(bin, 0) == voice_at(100, 0) && voice_at(bin, 1) == voice_at(100, 1) ? 1 : 0;
  CHECK(right > spectra.bins() * 95 / 100);
}
