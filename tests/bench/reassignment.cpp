// What fit_reassignment.py needs from the library.
//   bench_reassignment images MIX SOURCES OUT: separates as the default does, but stops before band reassignment.
//   bench_reassignment features IMAGES: prints the frame length, the number of features and the features, as raw
//   floats.
#include <array>
#include <cstdio>
#include <string>

#include "bins/noise_floor.hpp"
#include "room/projection_back.hpp"
#include "room/reassignment_features.hpp"
#include "room/room.hpp"
#include "spectral/convolver.hpp"
#include "unmix/io.hpp"

namespace {

using namespace unmix;

Audio images_of(Audio mix, int sources) {
  const Audio first(mix.channel(0));
  for (int m = 0; m < mix.channels(); ++m) {
    auto samples = Eigen::ArrayXf::Map(mix[m].data(), mix.frames());
    samples /= std::sqrt(samples.square().mean());
  }
  mix = with_noise_floor(std::move(mix));
  const FilterBank demixing = separate_room(mix, Eigen::VectorXd::Ones(mix.channels()), {.sources = sources}).demixing;
  return convolve(image_filters(demixing, paths_to_microphones(demixing, mix, first)), mix);
}

void print_features(const Audio& images) {
  const Stft stft = reassignment_frames(images.rate());
  const Eigen::MatrixXf features = reassignment_features(stft.analyse(images));
  const std::array shape{static_cast<float>(stft.size()), static_cast<float>(features.rows())};
  std::fwrite(shape.data(), sizeof(float), shape.size(), stdout);
  std::fwrite(features.data(), sizeof(float), features.size(), stdout);
}

}  // namespace

int main(int count, char** words) try {
  if (count == 5) write_audio(words[4], images_of(read_audio(words[2]), std::stoi(words[3])));
  if (count == 3) print_features(read_audio(words[2]));
  return count == 3 || count == 5 ? 0 : 2;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
