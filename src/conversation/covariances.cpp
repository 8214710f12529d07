#include "conversation/covariances.hpp"

#include "core/fades.hpp"
#include "core/parallel.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

constexpr double frames_per_second = 31.25;
constexpr Index fade_frames = 256;

// The sum over frames of weight x y^H, where y is the first `columns` rows of x.
BinMatrices weighted_sum(const Spectra& spectra, const RealGrid& weights, int columns) {
  Spectra weighted = some_rows(spectra, 0, columns);
  for_tiles(spectra.tiles(), [&](Index tile) {
    const Tile gains = tile_of(weights, 0, tile) * static_cast<float>(spectra.columns());
    for (int row = 0; row < columns; ++row) {
      auto parts = tile_of(weighted, row, tile);
      for (Index column = 0; column < parts.cols(); ++column) parts.col(column) *= gains.col(column / 2);
    }
  });
  return covariance(spectra, weighted);
}

// Loud points count for more than faint ones, which hold more noise, but no few of them decide.
RealGrid inverse_amplitudes(const Spectra& spectra, int microphones) {
  const RealGrid powers = output_power(identity(microphones, spectra.bins(), spectra.rows()), spectra);
  RealGrid weights(1, spectra.bins(), spectra.columns(), 0);
  for_tiles(spectra.tiles(), [&](Index tile) {
    auto sum = tile_of(weights, 0, tile);
    for (int m = 0; m < microphones; ++m) sum += tile_of(powers, m, tile);
    sum = (sum.colwise() + Cell(0.01F * sum.rowwise().mean() + 1e-12F)).rsqrt();
  });
  return weights;
}

BinMatrices sum_of_paths(const Spectra& spectra, int microphones) {
  return weighted_sum(spectra, inverse_amplitudes(spectra, microphones), microphones);
}

// Adds `part(range)` up in the ranges' order, a few at a time.
template <class Part>
auto sums_over(const std::vector<Range>& ranges, const Part& part) {
  constexpr Index at_once = 2;
  decltype(part(ranges[0])) sums;
  for (Index first = 0; first < std::ssize(ranges); first += at_once) {
    std::vector<decltype(sums)> parts(std::min(at_once, std::ssize(ranges) - first));
    parallel_for(std::ssize(parts), [&](Index i) { parts[i] = part(ranges[first + i]); });
    for (auto& one : parts) {
      for (std::size_t k = 0; k < sums.size(); ++k) {
        if (sums[k].rows() > 0) as_array(one[k]) += as_array(sums[k]);
      }
      sums = std::move(one);
    }
  }
  return sums;
}

// Divides by the mean of the diagonal.
BinMatrices normalised(BinMatrices matrices) {
  const auto size = static_cast<int>(matrices.columns());
  for (Index tile = 0; tile < matrices.tiles(); ++tile) {
    Cell mean = Cell::Constant(1e-20F);
    for (int m = 0; m < size; ++m) mean += Cell::Map(matrices.at(m, tile, m)) / size;
    for (int row = 0; row < matrices.rows(); ++row) tile_of(matrices, row, tile).colwise() /= mean;
  }
  return matrices;
}

// The mean over 500 Hz keeps how the array hears any sound, and loses the reflections that mark one seat. So a talker
// who holds the floor nearly all the time is not whitened away.
BinMatrices smoothed_over_bins(const BinMatrices& matrices) {
  const Index bins = matrices.bins();
  BinMatrices smooth(matrices.rows(), bins, matrices.columns());
  for (int row = 0; row < matrices.rows(); ++row) {
    for (Index column = 0; column < matrices.columns(); ++column) {
      std::vector<std::complex<float>> sums{0};
      for (Index bin = 0; bin < bins; ++bin) sums.push_back(sums.back() + matrices.get(row, bin, column));
      for (Index bin = 0; bin < bins; ++bin) {
        const Index first = std::max<Index>(0, bin - tile_bins);
        const Index end = std::min(bins, bin + tile_bins + 1);
        smooth.set(row, bin, column, (sums[end] - sums[first]) / static_cast<float>(end - first));
      }
    }
  }
  return smooth;
}

}  // namespace

std::vector<Range> sample_of(const std::vector<Range>& ranges, double seconds) {
  constexpr Index longest = 192;
  constexpr Index long_enough = 64;
  std::vector<Range> pieces;
  for (const Range& range : ranges) {
    const Index count = ceil_div(range.count, longest);
    for (Index i = 0; i < count; ++i) pieces.push_back({range.first + range.count / count * i, range.count / count});
  }
  const auto frames_from = [&](Index least) {
    double sum = 0;
    for (const Range& piece : pieces) sum += piece.count >= least ? static_cast<double>(piece.count) : 0;
    return sum;
  };
  const double wanted = seconds * frames_per_second;
  if (frames_from(long_enough) > wanted) std::erase_if(pieces, [](Range one) { return one.count < long_enough; });
  const double share = wanted / frames_from(0);
  std::vector<Range> chosen;
  double due = 0;
  for (const Range& piece : pieces) {
    due += share * static_cast<double>(piece.count);
    if (due <= 0) continue;
    chosen.push_back(piece);
    due -= static_cast<double>(piece.count);
  }
  return chosen;
}

Audio sampled_audio(const Array& array, const std::vector<Range>& ranges, double seconds) {
  const std::vector<Range> pieces = sample_of(ranges, seconds);
  const Index hop = array.framing.short_frames().hop();
  Index frames = 0;
  for (const Range& piece : pieces) frames += piece.count * hop;
  Audio audio = Audio::uninitialised(array.size(), frames, array.audio->rate());
  frames = 0;
  for (const Range& piece : pieces) {
    const MutableAudioView part = audio.slice(frames, piece.count * hop);
    array.audio->read(piece.first * hop, part);
    fade_ends(part, fade_frames);
    frames += part.frames();
  }
  return audio;
}

BinMatrices learn_room(const Array& array) {
  BinMatrices sum = sums_over(sample_of({{0, array.frames()}}, 40), [&](Range range) {
    const Observation seen(array, range, array.framing.speech_bins());
    RealGrid weights = seen.without_faults(seen.onsets());
    for (Index tile = 0; tile < weights.tiles(); ++tile) tile_of(weights, 0, tile) /= tile_of(seen.power, 0, tile);
    return std::array{weighted_sum(seen.spectra, weights, array.size())};
  })[0];
  BinMatrices room = smoothed_over_bins(normalised(std::move(sum)));
  load_diagonal(room, 0, 3e-3F);
  return room;
}

BinMatrices learn_noise(const Array& array) {
  constexpr float selection = 2;  // Picking the quietest points hides about half of the noise's power.
  const Index bins = array.framing.short_frames().bins();
  auto sums = sums_over(sample_of({{0, array.frames()}}, 40), [&](Range range) {
    const Observation seen(array, range, bins);
    RealGrid quiet = seen.without_faults(seen.quiet());
    BinMatrices count(1, bins, 1, 0);
    for (Index tile = 0; tile < quiet.tiles(); ++tile) {
      // What seems quiet where someone talks throughout is their echo, so the quietest pieces count most.
      tile_of(quiet, 0, tile).colwise() /= Cell(Cell::Map(seen.floor.at(0, tile)));
      Cell::Map(count.at(0, tile)) = tile_of(quiet, 0, tile).rowwise().sum();
    }
    return std::array{weighted_sum(seen.spectra, quiet, array.size()), std::move(count)};
  });
  scale_rows(sums[0], [&](int /*row*/, Index bin) { return selection / (sums[1].get(0, bin).real() + 1e-9F); });
  return std::move(sums[0]);
}

BinMatrices learn_onsets(const Array& array, const std::vector<Range>& heard) {
  return normalised(sums_over(sample_of(heard, 30), [&](Range range) {
    const Observation seen(array, range, array.framing.speech_bins());
    RealGrid weights = inverse_amplitudes(seen.spectra, array.size());
    RealGrid onsets = seen.onsets();
    as_array(weights) *= as_array(onsets) + 0.01F;
    return std::array{weighted_sum(seen.spectra, seen.without_faults(std::move(weights)), array.size())};
  })[0]);
}

BinMatrices spatial_covariance(const Spectra& spectra, int microphones) {
  return normalised(sum_of_paths(spectra, microphones));
}

void learn_paths(const Recording& audio, int microphones, const std::vector<Range>& alone, Place& place) {
  const Framing framing(audio.rate());
  auto [short_sum, long_sum] = sums_over(sample_of(alone, 60), [&](Range range) {
    const Spectra spectra = framing.analyse(audio, range, framing.short_frames().bins());
    Audio low = framing.low_band(spectra);
    fade_ends(low, fade_frames);
    return std::array{sum_of_paths(spectra, microphones),
                      sum_of_paths(framing.long_frames().analyse(low), microphones)};
  });
  place.short_covariance = normalised(std::move(short_sum));
  place.long_covariance = normalised(std::move(long_sum));
  // Drift below 10 Hz belongs to nobody, and would thump where a turn ends.
  for (int row = microphones; row < place.long_covariance.rows(); ++row)
    tile_of(place.long_covariance, row, 0).topRows<8>() = 0;
}

}  // namespace unmix
