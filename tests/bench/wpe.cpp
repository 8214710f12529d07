// bench_wpe IN OUT CHANNELS BINS TAPS DELAY: takes the predicted echo from the spectra in a file of complex floats,
// channels x bins x frames, and prints the least seconds that took.
#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "room/wpe.hpp"
#include "stopwatch.hpp"

int main(int count, char** words) {
  using namespace unmix;
  if (count != 7) return 2;
  const auto bytes = static_cast<Index>(std::filesystem::file_size(words[1]));
  std::vector<std::complex<float>> values(bytes / sizeof(std::complex<float>));
  std::ifstream(words[1], std::ios::binary).read(reinterpret_cast<char*>(values.data()), bytes);
  const int channels = std::stoi(words[3]);
  const Index bins = std::stoi(words[4]);
  const Index frames = std::ssize(values) / channels / bins;
  const WpeSettings plan{std::stoi(words[5]), std::stoi(words[6])};
  const auto for_each_value = [&](const auto& task) {
    for (Index i = 0; i < std::ssize(values); ++i) {
      task(values[i], static_cast<int>(i / frames / bins), i / frames % bins, i % frames);
    }
  };
  Spectra spectra(channels, bins, frames, 0);
  for_each_value([&](auto value, int channel, Index bin, Index t) { spectra.set(channel, bin, t, value); });

  BinMatrices filters;
  const double seconds = bench::least_seconds([&] { filters = predict_echo(spectra, channels, plan); });
  for_each_value([&](auto& value, int channel, Index bin, Index t) {
    for (int i = 0; i < filters.columns() && plan.delay + i / channels <= t; ++i) {
      value -= filters.get(channel, bin, i) * spectra.get(i % channels, bin, t - plan.delay - i / channels);
    }
  });
  std::ofstream(words[2], std::ios::binary).write(reinterpret_cast<const char*>(values.data()), bytes);
  fmt::print("{}\n", seconds);
}
