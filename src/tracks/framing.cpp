#include "tracks/framing.hpp"

namespace unmix {

TrackFraming::TrackFraming(int rate)
    : stft(Stft::of_seconds(0.128, rate, 4)), hop_seconds(static_cast<double>(stft.hop()) / rate) {
  const auto tiles_below = [&](double hertz) {
    return std::min<Index>(stft.bins(), std::lround(hertz * 4 * hop_seconds)) / tile_bins;
  };
  tiles = tiles_below(20000);
  low_tiles = tiles_below(3000);
}

}  // namespace unmix
