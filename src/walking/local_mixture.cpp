#include "walking/local_mixture.hpp"

#include <numbers>

#include "kernels/bin_matrices.hpp"
#include "kernels/demixing.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

constexpr Index block_frames = LocalMixture::block_frames;
constexpr float faint = 1e-10F;  // Against microphones at unit power.

template <class AnyGrid>
auto block_of(AnyGrid& grid, Index tile, Index block) {
  auto cells = grid.tile(tile);
  cells.data += block * block_frames * AnyGrid::cell;
  cells.columns = block_frames;
  return cells;
}

// In this file a `BinMatrices` holds the matrices of one tile, and its "tiles" are the blocks. This is the real or the
// imaginary part of one entry, with a column for each block.
enum Part { real, imaginary };
auto entry(BinMatrices& matrices, int i, int j, Part part) {
  return Eigen::Map<Tile, Eigen::Aligned16, Eigen::OuterStride<>>(matrices.at(i, 0, j) + part * tile_bins, tile_bins,
                                                                  matrices.tiles(),
                                                                  Eigen::OuterStride<>(matrices.tile_stride()));
}

// For each block, how much of what is known of a talker there still holds in the next. `span` is as in `Paths`.
Eigen::ArrayXf retention_along(const std::vector<Arrivals>& path, int microphones, float span) {
  constexpr Index reach = 4;
  constexpr float lost_at_rest = 0.02F;
  constexpr float lost_in_a_span = 1.5F;
  constexpr float least = 0.5F;
  return Eigen::ArrayXf::NullaryExpr(std::ssize(path), [&](Index b) {
    float furthest = 0;
    for (Index other = std::max<Index>(0, b + 1 - reach); other < std::min(std::ssize(path), b + 1 + reach); ++other)
      furthest = std::max(furthest, mean_square(path[other] - path[b], microphones));
    return std::max(least, std::exp(-lost_at_rest - lost_in_a_span * std::sqrt(furthest) / span));
  });
}

// A weighted sum over the neighbouring blocks, and over the neighbouring bins too where few blocks are retained. A
// block has little say in itself, or it would confirm its own mistakes.
Tile smoothed(const Tile& values, const Eigen::ArrayXf& retention) {
  constexpr float next_bin = 0.8F;
  Tile sum = 0.15F * values;
  Cell run = Cell::Zero();
  for (Index b = 1; b < values.cols(); ++b) sum.col(b) += run = retention[b - 1] * (run + values.col(b - 1));
  run = 0;
  for (Index b = values.cols() - 2; b >= 0; --b) sum.col(b) += run = retention[b] * (run + values.col(b + 1));
  const Tile aside = sum.rowwise() * (next_bin * (1 - retention)).transpose();
  sum.topRows<tile_bins - 1>() += aside.bottomRows<tile_bins - 1>();
  sum.bottomRows<tile_bins - 1>() += aside.topRows<tile_bins - 1>();
  return sum;
}

// Each point lends some of its variance to those around it.
void blur(Eigen::Ref<Tile> variances) {
  constexpr float next_frame = 0.1F;
  constexpr float next_bin = 0.2F;
  const Tile sharp = variances;
  const Index count = sharp.cols() - 1;
  variances.leftCols(count) += next_frame * sharp.rightCols(count);
  variances.rightCols(count) += next_frame * sharp.leftCols(count);
  variances.topRows<tile_bins - 1>() += next_bin * sharp.bottomRows<tile_bins - 1>();
  variances.bottomRows<tile_bins - 1>() += next_bin * sharp.topRows<tile_bins - 1>();
}

// The covariance of all that is heard in a tile, at unit power, with every point counting alike.
BinMatrices mean_covariance(const Spectra& spectra, Index tile) {
  RealGrid weights(1, tile_bins, spectra.columns(), faint);
  for (int m = 0; m < spectra.rows(); ++m) {
    const auto x = tile_of(spectra, m, tile);
    for (Index t = 0; t < weights.columns(); ++t)
      tile_of(weights, 0, 0).col(t) += x.col(2 * t).square() + x.col(2 * t + 1).square();
  }
  as_array(weights) = static_cast<float>(spectra.rows()) / as_array(weights);
  BinMatrices mean(spectra.rows(), tile_bins, spectra.rows());
  kernels::weighted_covariances(spectra.tile(tile), weights.tile(0), mean.tile(0));
  return mean;
}

// The phases of a talker's direct sound at one microphone against the first, in each bin and block.
struct Turn {
  Tile cosine;
  Tile sine;
};

std::vector<Turn> turns_of(const std::vector<Arrivals>& arrivals, int microphones, const Cell& hz) {
  const Index blocks = std::ssize(arrivals);
  std::vector<Turn> turns{{Tile::Ones(tile_bins, blocks), Tile::Zero(tile_bins, blocks)}};
  Tile angles(tile_bins, blocks);
  for (int m = 1; m < microphones; ++m) {
    for (Index b = 0; b < blocks; ++b)
      angles.col(b) = hz * (2e-6F * std::numbers::pi_v<float> * (arrivals[b][0] - arrivals[b][m]));
    turns.push_back({angles.cos(), angles.sin()});
  }
  return turns;
}

// Smooths the matrices as seen by someone who turns with the talker, and scales them to unit power. Then adds `direct`
// of the direct sound in each block, and `vague` of sound from anywhere.
void smooth_along(const std::vector<Turn>& turns, const Eigen::ArrayXf& retention, const Eigen::ArrayXf& direct,
                  float vague, BinMatrices& matrices) {
  const int size = matrices.rows();
  Tile scale = Tile::Constant(tile_bins, matrices.tiles(), 1e-20F);
  for (int i = 0; i < size; ++i)
    scale += entry(matrices, i, i, real) = smoothed(entry(matrices, i, i, real), retention);
  scale = static_cast<float>(size) / scale;
  for (int i = 0; i < size; ++i) {
    entry(matrices, i, i, real) = (entry(matrices, i, i, real) * scale + vague).rowwise() + direct.transpose();
    entry(matrices, i, i, imaginary) = 0;
    for (int j = 0; j < i; ++j) {
      const Tile cosine = turns[i].cosine * turns[j].cosine + turns[i].sine * turns[j].sine;
      const Tile sine = turns[i].sine * turns[j].cosine - turns[i].cosine * turns[j].sine;
      auto re = entry(matrices, i, j, real);
      auto im = entry(matrices, i, j, imaginary);
      const Tile along = (smoothed(re * cosine + im * sine, retention) * scale).rowwise() + direct.transpose();
      const Tile across = smoothed(im * cosine - re * sine, retention) * scale;
      entry(matrices, j, i, real) = re = along * cosine - across * sine;
      im = along * sine + across * cosine;
      entry(matrices, j, i, imaginary) = -im;
    }
  }
}

}  // namespace

LocalMixture::LocalMixture(const Spectra& spectra, std::vector<std::vector<Arrivals>> arrivals, float span,
                           float bin_hz)
    : spectra_(spectra),
      arrivals_(std::move(arrivals)),
      bin_hz_(bin_hz),
      shares_(static_cast<int>(arrivals_.size()), spectra.bins(), spectra.columns(), 1),
      variances_(shares_) {
  for (const std::vector<Arrivals>& path : arrivals_)
    retentions_.push_back(retention_along(path, spectra.rows(), span));
  // The bass is slowest to settle, since there all directions are much alike.
  constexpr int rounds = 8;
  constexpr int rounds_in_treble = 3;
  const Index bass_tiles = std::min(spectra.tiles(), static_cast<Index>(2500 / bin_hz / tile_bins));
  RealGrid likelihoods(shares_.rows(), spectra.bins(), spectra.columns());
  for (int round = 0; round < (shares_.rows() > 1 ? rounds : 1); ++round) {
    const Index tiles = round < rounds_in_treble ? spectra.tiles() : bass_tiles;
    for_tiles(tiles, [&](Index tile) {
      for (int k = 0; k < shares_.rows(); ++k) weigh(k, tile, round > 0, likelihoods);
    });
    share_out(likelihoods, tiles);
  }
}

// Before any is learned, they are those of the direct sound, with an echo that is like all that is heard.
BinMatrices LocalMixture::covariances(int talker, Index tile, bool learned) const {
  const int size = spectra_.rows();
  BinMatrices matrices(size, spectra_.columns() / block_frames * tile_bins, size, 0);
  const Cell hz = bin_hz_ * (Cell::LinSpaced(0, tile_bins - 1) + static_cast<float>(tile * tile_bins));
  const std::vector<Turn> turns = turns_of(arrivals_[talker], size, hz);
  const Eigen::ArrayXf& retention = retentions_[talker];
  if (!learned) {
    smooth_along(turns, retention, Eigen::ArrayXf::Ones(retention.size()), 1e-3F, matrices);
    const BinMatrices mean = mean_covariance(spectra_, tile);
    for (int m = 0; m < size; ++m) {
      for (Index b = 0; b < matrices.tiles(); ++b) tile_of(matrices, m, b) += 0.5F * tile_of(mean, m, 0);
    }
    return matrices;
  }
  RealGrid weights(1, tile_bins, spectra_.columns());
  tile_of(weights, 0, 0) = tile_of(shares_, talker, tile) / tile_of(variances_, talker, tile);
  for (Index b = 0; b < matrices.tiles(); ++b)
    kernels::weighted_covariances(block_of(spectra_, tile, b), block_of(weights, 0, b), matrices.tile(b));
  // The direct sound holds each bin to its talker where few blocks do, but in the bass the room bends it. Larger
  // matrices fit chance more.
  const Eigen::ArrayXf direct = 0.5F * std::min(1.0F, square(hz.mean() / 1000)) * (1 - retention);
  smooth_along(turns, retention, direct, 2e-6F * static_cast<float>(square(size - 1)), matrices);
  return matrices;
}

// Finds the talker's variances, and the logarithms of the likelihoods.
void LocalMixture::weigh(int talker, Index tile, bool learned, RealGrid& likelihoods) {
  const auto size = static_cast<float>(spectra_.rows());
  BinMatrices matrices = covariances(talker, tile, learned);
  Spectra solved(spectra_.rows(), tile_bins, spectra_.columns());
  for (int m = 0; m < solved.rows(); ++m) tile_of(solved, m, 0) = tile_of(spectra_, m, tile);
  RealGrid determinants(1, tile_bins, matrices.tiles());
  for (Index b = 0; b < matrices.tiles(); ++b)
    kernels::solve(matrices.tile(b), block_of(solved, 0, b), determinants.at(0, 0, b));
  auto variance = tile_of(variances_, talker, tile);
  auto likelihood = tile_of(likelihoods, talker, tile);
  const float sharpness = 1 + 1 / size;
  for (Index t = 0; t < variance.cols(); ++t) {
    Cell sum = Cell::Zero();
    for (int m = 0; m < solved.rows(); ++m) {
      const auto x = tile_of(spectra_, m, tile);
      const auto y = tile_of(solved, m, 0);
      sum += x.col(2 * t) * y.col(2 * t) + x.col(2 * t + 1) * y.col(2 * t + 1);
    }
    variance.col(t) = (sum / size).max(faint);
    likelihood.col(t) =
        -sharpness * (size * variance.col(t).log() + tile_of(determinants, 0, 0).col(t / block_frames) / 2);
  }
}

// A point is likelier to be the talker's who has the frames and the tiles around it.
void LocalMixture::share_out(const RealGrid& likelihoods, Index lowest_tiles) {
  constexpr float reach_tiles = 3;
  constexpr float least_prior = 0.02F;
  const Index frames = shares_.columns();
  const Index tiles = shares_.tiles();
  std::vector<Eigen::MatrixXf> means(shares_.rows(), Eigen::MatrixXf(frames, tiles));
  for (int k = 0; k < shares_.rows(); ++k) {
    for (Index tile = 0; tile < tiles; ++tile) means[k].col(tile) = tile_of(shares_, k, tile).colwise().mean();
  }
  const Eigen::ArrayXf numbers = Eigen::ArrayXf::LinSpaced(tiles, 0, static_cast<float>(tiles - 1));
  for_tiles(lowest_tiles, [&](Index tile) {
    const Eigen::VectorXf near = (-(numbers - numbers[tile]).abs() / reach_tiles).exp();
    Tile best = tile_of(likelihoods, 0, tile);
    for (int k = 1; k < shares_.rows(); ++k) best = best.max(tile_of(likelihoods, k, tile));
    Tile sum = Tile::Zero(tile_bins, frames);
    for (int k = 0; k < shares_.rows(); ++k) {
      const Eigen::ArrayXf own = means[k] * near / near.sum() + Eigen::VectorXf::Constant(frames, least_prior);
      Eigen::ArrayXf prior = own;
      prior.segment(1, frames - 2) = (own.head(frames - 2) + own.segment(1, frames - 2) + own.tail(frames - 2)) / 3;
      auto share = tile_of(shares_, k, tile);
      share = (tile_of(likelihoods, k, tile) - best).max(-20).exp();
      share.rowwise() *= prior.transpose();
      sum += share;
    }
    for (int k = 0; k < shares_.rows(); ++k) tile_of(shares_, k, tile) /= sum;
  });
}

Spectra LocalMixture::images(const std::vector<int>& microphones) const {
  constexpr float stray = 0.05F;  // Of a point's power, so that nobody is ruled out there.
  const int size = spectra_.rows();
  const int talkers = shares_.rows();
  const auto width = static_cast<int>(microphones.size());
  const Index blocks = spectra_.columns() / block_frames;
  const BinMatrices no_noise(size, tile_bins, size, 0);
  const std::vector<float> all_speak(talkers * block_frames, 1);
  Spectra images(talkers * width, spectra_.bins(), spectra_.columns());
  for_tiles(spectra_.tiles(), [&](Index tile) {
    BinMatrices stacked(talkers * size, blocks * tile_bins, size);
    BinMatrices paths(talkers * width, blocks * tile_bins, size);
    RealGrid variances(talkers, tile_bins, spectra_.columns());
    Tile whole = Tile::Zero(tile_bins, spectra_.columns());
    for (int k = 0; k < talkers; ++k) {
      const BinMatrices matrices = covariances(k, tile, true);
      std::ranges::copy(matrices.values(), stacked.at(k * size, 0));
      for (int i = 0; i < width; ++i)
        std::copy_n(matrices.at(microphones[i], 0), matrices.row_stride(), paths.at(k * width + i, 0));
      whole += tile_of(variances, k, 0) = tile_of(shares_, k, tile) * tile_of(variances_, k, tile);
    }
    for (int k = 0; k < talkers; ++k) {
      blur(tile_of(variances, k, 0));
      tile_of(variances, k, 0) += stray * whole;
    }
    for (Index b = 0; b < blocks; ++b) {
      kernels::wiener_filter(stacked.tile(b), no_noise.tile(0), paths.tile(b), block_of(variances, 0, b),
                             all_speak.data(), block_of(spectra_, tile, b), block_of(images, tile, b));
    }
  });
  return images;
}

}  // namespace unmix
