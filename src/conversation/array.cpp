#include "conversation/array.hpp"

#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

// Fainter than this, against microphones at unit power, is digital silence.
constexpr float silence = 1e-9F;

// Each frame's mean with the three before it.
Tile recent(const Eigen::Ref<const Tile>& power) {
  Tile mean(tile_bins, power.cols());
  const auto at = [&](Index t) { return power.col(std::max<Index>(t, 0)); };
  for (Index t = 0; t < power.cols(); ++t) mean.col(t) = (at(t) + at(t - 1) + at(t - 2) + at(t - 3)) / 4;
  return mean;
}

// 1 where a value is positive, and otherwise 0. Eigen does not vectorise comparisons.
auto step(const auto& values) { return (values * 1e30F).max(0).min(1); }

// The level under which a twentieth of each bin's frames lie, digital silence apart. Found by bisection.
Cell low_quantile(const Tile& values) {
  const Cell silent = step(silence - values).rowwise().sum();
  const Cell wanted = silent + 0.05F * (static_cast<float>(values.cols()) - silent);
  Cell low = Cell::Constant(silence);
  Cell high = values.rowwise().mean() + silence;
  for (int round = 0; round < 7; ++round) {
    const Cell middle = (low * high).sqrt();
    Cell under = Cell::Zero();
    for (Index t = 0; t < values.cols(); ++t) under += step(middle - values.col(t));
    low = (under < wanted).select(middle, low);
    high = (under < wanted).select(high, middle);
  }
  return (low * high).sqrt();
}

}  // namespace

std::vector<MicrophoneSet> Array::untrusted(Range range) const {
  std::vector<MicrophoneSet> sets(range.count);
  const Index hop = framing.short_frames().hop();
  for (const Fault& fault : faults) {
    const Index end = std::min(range.end(), ceil_div(fault.end, hop) + 1);
    for (Index t = std::max(range.first, fault.first / hop); t < end; ++t) sets[t - range.first] |= 1U << fault.channel;
  }
  return sets;
}

Observation::Observation(const Array& array, Range range, Index bins)
    : spectra(array.framing.analyse(*array.audio, range, bins)),
      untrusted(array.untrusted(range)),
      power(1, bins, range.count),
      floor(1, bins, 1) {
  for_tiles(spectra.tiles(), [&](Index tile) {
    auto sum = tile_of(power, 0, tile);
    for (Index t = 0; t < range.count; ++t) {
      Cell total = Cell::Constant(silence / 10);
      for (int m = 0; m < spectra.rows(); ++m) {
        const auto parts = tile_of(spectra, m, tile);
        if ((array.left_out(untrusted[t]) >> m & 1) == 0)
          total += parts.col(2 * t).square() + parts.col(2 * t + 1).square();
      }
      sum.col(t) = total;
    }
    Cell::Map(floor.at(0, tile)) = low_quantile(recent(sum));
  });
}

RealGrid Observation::onsets() const {
  RealGrid marks(1, power.bins(), power.columns());
  for_tiles(marks.tiles(), [&](Index tile) {
    const auto level = tile_of(power, 0, tile);
    const Cell audible = 6 * Cell::Map(floor.at(0, tile));
    tile_of(marks, 0, tile) = step((level.colwise() - audible).min(level - 0.8F * recent(level)));
  });
  tile_of(marks, 0, 0).topRows<4>() = 0;  // Below 60 Hz there is drift and rumble, but no voice.
  return marks;
}

RealGrid Observation::quiet() const {
  RealGrid marks(1, power.bins(), power.columns());
  for_tiles(marks.tiles(), [&](Index tile) {
    const auto level = tile_of(power, 0, tile);
    const Cell loudest = 2 * Cell::Map(floor.at(0, tile));
    tile_of(marks, 0, tile) = step((-(recent(level).colwise() - loudest)).min(level - silence));
  });
  return marks;
}

RealGrid Observation::without_faults(RealGrid marks) const {
  for (Index t = 0; t < marks.columns(); ++t) {
    for (Index tile = 0; untrusted[t] != 0 && tile < marks.tiles(); ++tile) tile_of(marks, 0, tile).col(t) = 0;
  }
  return marks;
}

}  // namespace unmix
