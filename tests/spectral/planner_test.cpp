#include <doctest/doctest.h>
#include <fftw3.h>

#include <algorithm>
#include <thread>

#include "spectral/fft.hpp"

using namespace unmix;

TEST_CASE("the program may make FFTW plans of its own while the library makes some") {
  const std::jthread program([](const std::stop_token& stop) {
    fftwf_complex* values = fftwf_alloc_complex(4096);
    for (int size = 64; !stop.stop_requested(); size = size % 4000 + 16) {
      fftwf_destroy_plan(fftwf_plan_dft_1d(size, values, values, FFTW_FORWARD, FFTW_ESTIMATE));
    }
    fftwf_free(values);
  });
  for (Index size = 128; size < 8192; size += 64) {
    Fft fft(size);
    std::fill_n(fft.samples(), size, 1.0F);
    fft.forward();
    CHECK(fft.spectrum()[0].real() == doctest::Approx(size));
  }
}
