#include "tracks/learn_bleed.hpp"

#include <numbers>
#include <utility>

#include "core/parallel.hpp"
#include "kernels/bleed.hpp"
#include "spectral/bin_algebra.hpp"
#include "tracks/fit_basis_filters.hpp"
#include "tracks/following.hpp"

namespace unmix {
namespace {

constexpr Index first_taps = 16;
constexpr Index further_taps = 10;
// By how much a further shape must lower its track to be kept, and to get all taps and bins.
constexpr float worthwhile_db = 0.8F;
constexpr float new_seat_db = 4;

// The gains of a path's shapes are arbitrary in scale. The first gets a mean of 1, and the others a variance of 1.
void normalise(const Eigen::ArrayXf& presence, BleedPath& path, Eigen::ArrayXXf& gains) {
  for (Index k = 0; k < gains.cols(); ++k) {
    const float scale = k == 0 ? (presence * gains.col(k)).sum() : std::sqrt((presence * gains.col(k).square()).sum());
    if (!(std::abs(scale) > 1e-3F)) continue;
    gains.col(k) /= scale;
    as_array(path.shapes[k]) *= scale;
  }
}

// The least power that each bin has in any half second.
void measure_noises(const Band& band, TrackSet& set) {
  constexpr Index frames = 16;
  for_tiles(band.heard.tiles(), [&](Index tile) {
    for (int track = 0; track < set.tracks(); ++track) {
      const auto cells = tile_of(band.heard, track, tile);
      Cell least = Cell::Constant(INFINITY);
      for (Index first = 0; first + frames <= band.frames(); first += frames) {
        if (band.trust.col(track).segment(first, frames).minCoeff() > 0)
          least = least.min(cells.middleCols(2 * first, 2 * frames).square().rowwise().sum() / frames);
      }
      Cell::Map(set.noises.at(track, band.first_tile + tile)) = least.isFinite().select(least, 0);
    }
  });
}

// Someone who has changed seats has another path altogether, and not only in the bass and the early echo.
void widen(BleedPath& path) {
  for (BinMatrices& shape : std::span(path.shapes).subspan(1)) {
    BinMatrices wide(1, path.shapes[0].bins(), first_taps, 0);
    for (Index tile = 0; tile < shape.tiles(); ++tile)
      std::copy_n(shape.at(0, tile), shape.tile_stride(), wide.at(0, tile));
    shape = std::move(wide);
  }
}

class Learner {
 public:
  Learner(const Band& low, TrackSet& set)
      : low_(low),
        set_(set),
        trajectory_(set, low.frames()),
        cancellers_(cancellers_for(set, trajectory_, low, low.heard.tiles())) {}

  // Sharp weights would hold each bin to whichever posture it fits best, so they come only once the shapes are known.
  void learn(bool fixed, const std::function<void(double)>& tell) {
    const float sharp = std::exchange(trajectory_.deepest, 0.02F);
    if (!fixed) follow_direct_sound();
    for (int round = 0; round < 3; ++round) {
      if (round > 0) follow(fixed);
      if (round < 2) keep_leads();
      fit();
    }
    for (int shapes = 1; shapes < most_shapes && !fixed && grow(shapes); ++shapes) tell(0.15 * shapes);
    trajectory_.deepest = sharp;
    for (int round = 0; round < 2; ++round) {
      follow(fixed);
      fit();
    }
  }

  std::vector<BleedEnergy> energies() const {
    std::vector<std::vector<BleedEnergy>> found(cancellers_.size(), std::vector<BleedEnergy>(set_.tracks()));
    parallel_for(std::ssize(cancellers_), [&](Index tile) {
      for (int track = 0; track < set_.tracks(); ++track) found[tile][track] = energy_in(cancellers_[tile], track);
    });
    std::vector<BleedEnergy> sums(set_.tracks());
    for (const std::vector<BleedEnergy>& tile : found) {
      std::ranges::transform(sums, tile, sums.begin(), [](const BleedEnergy& a, const BleedEnergy& b) {
        return BleedEnergy{a.all + b.all, a.taken + b.taken, a.left + b.left};
      });
    }
    return sums;
  }

  // The gains are settled, and the low band is no longer needed.
  Trajectory finish() { return std::move(trajectory_); }

 private:
  void keep_leads() {
    parallel_for(std::ssize(cancellers_), [&](Index tile) { cancellers_[tile].keep_leads(); });
  }

  void fit() {
    parallel_for(std::ssize(cancellers_), [&](Index tile) { fit_basis_filters(cancellers_[tile], trajectory_, set_); });
  }

  // Tells the first fit when each source sounds, on the paths that start from their direct sound.
  void follow_direct_sound() {
    follow_gains(cancellers_, trajectory_);
    for (Index p = 0; p < std::ssize(trajectory_.gains); ++p)
      normalise(presence(set_.paths[p]), set_.paths[p], trajectory_.gains[p]);
  }

  void follow(bool fixed = false) {
    follow_trajectory(cancellers_, trajectory_, fixed);
    for (Index p = 0; p < std::ssize(trajectory_.gains); ++p)
      normalise(presence(set_.paths[p]), set_.paths[p], trajectory_.gains[p]);
  }

  // Tries one more shape on the paths that have `count`. Each keeps it if its track is then clearly quieter while its
  // source sounds. Where the track's own source never rests, a shape could as well be fitting that.
  bool grow(Index count) {
    const Eigen::ArrayXXf before = follow_trajectory(cancellers_, trajectory_, true);
    const std::vector<BleedPath> paths = set_.paths;
    const std::vector<Eigen::ArrayXXf> gains = trajectory_.gains;
    add_shape(count);
    if (count > 1) fit();
    for (int round = 0; round < 2; ++round) {
      follow();
      fit();
    }
    const Eigen::ArrayXXf fall_db =
        20 * ((before + 1e-9F) / (follow_trajectory(cancellers_, trajectory_, true) + 1e-9F)).log10();
    bool grew = false;
    for (Index p = 0; p < std::ssize(paths); ++p) {
      if (std::ssize(paths[p].shapes) < count) continue;
      const float fall = (presence(paths[p]) * fall_db.col(paths[p].to)).sum();
      if (fall > worthwhile_db) {
        grew = true;
        if (fall > new_seat_db) widen(set_.paths[p]);
      } else {
        set_.paths[p] = paths[p];
        trajectory_.gains[p] = gains[p];
      }
    }
    return grew;
  }

  // The second shape starts as what a change of delay does to the first. A further one starts from gains that bend
  // with the earlier ones.
  void add_shape(Index count) {
    for (Index p = 0; p < std::ssize(trajectory_.gains); ++p) {
      BleedPath& path = set_.paths[p];
      Eigen::ArrayXXf& gains = trajectory_.gains[p];
      const Index k = gains.cols();
      if (k < count) continue;
      BinMatrices shape(1, low_.heard.bins(), further_taps, 0);
      gains.conservativeResize(Eigen::NoChange, k + 1);
      gains.col(k) = 0;
      if (k == 1) {
        for (Index bin = 0; bin < shape.bins(); ++bin) {
          const std::complex<float> turn(0, std::min(1.0F, static_cast<float>(bin) / 100) * 0.5F);
          for (Index l = 0; l < shape.columns(); ++l) shape.set(0, bin, l, turn * path.shapes[0].get(0, bin, l));
        }
      } else {
        const Eigen::ArrayXf weights = presence(path);
        gains.col(k) = gains.col(1).tanh() * gains.col(k - 1);
        for (Index m = 0; m < k; ++m)
          gains.col(k) -= gains.col(m) * (weights * gains.col(k) * gains.col(m)).sum() /
                          ((weights * gains.col(m).square()).sum() + 1e-9F);
      }
      path.shapes.push_back(std::move(shape));
      normalise(presence(path), path, gains);
    }
  }

  // How much each frame counts in a mean over the time in which the path's source sounds.
  Eigen::ArrayXf presence(const BleedPath& path) const {
    Eigen::ArrayXf sum = Eigen::ArrayXf::Constant(low_.frames(), 1e-12F);
    Eigen::ArrayXf powers(low_.frames());
    for (const Canceller& canceller : cancellers_) {
      kernels::frame_powers(canceller.reference(path), low_.frames(), powers.data());
      sum += powers;
    }
    sum = sum.sqrt() * low_.trust.col(path.to) * (trajectory_.leading.col(path.from) + 1e-3F);
    return sum / (sum.sum() + 1e-20F);
  }

  BleedEnergy energy_in(const Canceller& canceller, int track) const {
    const Index frames = low_.frames();
    Spectra rest = canceller.cleaned(track);
    canceller.restrain(track, rest);
    RealGrid expected = canceller.possible_bleed(track, false);
    Eigen::ArrayXf heard(frames);
    Eigen::ArrayXf left(frames);
    kernels::frame_powers(canceller.heard(track), frames, heard.data());
    kernels::frame_powers(rest.at(0, 0), frames, left.data());
    const Eigen::ArrayXf counts =
        (heard < tile_of(expected, 0, 0).colwise().sum().transpose()).select(low_.trust.col(track), 0);
    tile_of(rest, 0, 0) -= Tile::Map(canceller.heard(track), tile_bins, 2 * frames);
    Eigen::ArrayXf taken(frames);
    kernels::frame_powers(rest.at(0, 0), frames, taken.data());
    return {(heard * low_.trust.col(track)).sum(), (taken * low_.trust.col(track)).sum(), (left * counts).sum()};
  }

  const Band& low_;
  TrackSet& set_;
  Trajectory trajectory_;
  std::vector<Canceller> cancellers_;
};

}  // namespace

BleedPath new_path(int from, int to, Index lag, float level, const TrackFraming& framing) {
  return {from,
          to,
          lag - path_lead,
          level,
          std::vector(framing.tiles, level),
          {BinMatrices(1, framing.tiles * tile_bins, first_taps, 0)}};
}

void set_direct_sound(double amplitude, double delay_seconds, const TrackFraming& framing, BleedPath& path) {
  const double turn = -2 * std::numbers::pi * delay_seconds / (framing.hop_seconds * framing.stft.overlap());
  for (Index bin = 0; bin < framing.low_tiles * tile_bins; ++bin)
    path.shapes[0].set(0, bin, path_lead, std::complex<float>(std::polar(amplitude, turn * static_cast<double>(bin))));
}

std::vector<BleedEnergy> learn_bleed(const TrackExcerpt& excerpt, Band low, bool fixed, const Progress& progress,
                                     TrackSet& set) {
  const auto tell = [&](double done) {
    if (progress) progress("learning", done);
  };
  tell(0);
  measure_noises(low, set);
  excerpt.distrust(set, low);
  std::vector<BleedEnergy> energies;
  Trajectory trajectory(set, 0);
  {
    Learner learner(low, set);
    learner.learn(fixed, tell);
    energies = learner.energies();
    trajectory = learner.finish();
  }
  const TrackFraming& framing = excerpt.framing;
  low = Band(0, 0, 0, 0);
  for (Index first = framing.low_tiles; first < framing.tiles; first += 2 * framing.low_tiles) {
    tell(0.6 + 0.4 * static_cast<double>(first) / static_cast<double>(framing.tiles));
    Band band = excerpt.band(first, std::min(2 * framing.low_tiles, framing.tiles - first));
    measure_noises(band, set);
    excerpt.distrust(set, band);
    parallel_for(band.heard.tiles(), [&](Index tile) {
      Canceller canceller(set, trajectory, band, tile);
      canceller.start();
      for (int round = 0; round < 3; ++round) fit_basis_filters(canceller, trajectory, set);
    });
  }
  return energies;
}

}  // namespace unmix
