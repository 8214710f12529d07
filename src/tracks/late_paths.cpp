#include "tracks/late_paths.hpp"

#include "core/parallel.hpp"
#include "core/statistics.hpp"
#include "kernels/bleed.hpp"
#include "kernels/demixing.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

// For each lag, what a single tap in each bin of a tile explains of the track. Every point of the track counts alike,
// so a lag at which it is silent while the other track is loud explains nothing: that tells the direction.
// `own` weighs the other track's frames.
Eigen::ArrayXf explained_in(const Band& band, Index tile, int from, int to, const Eigen::ArrayXf& own, Index reach) {
  const Index frames = band.frames();
  Spectra source(1, tile_bins, frames + 2 * reach, 0);
  const Eigen::ArrayXf others = 1 - own;
  const float* heard = band.heard.at(from, tile);
  kernels::subtract_frames(heard, others.data(), heard, frames, source.at(0, 0, reach));
  RealGrid weights(1, tile_bins, frames + 2 * reach, 0);
  const float* track = band.heard.at(to, tile);
  kernels::inverse_variances(track, track, &band.trust(0, to), 0.1F, 0, frames, weights.at(0, 0, reach));
  // Silence must not count without limit, since the other track may hold a faint echo of this one there.
  const Cell most =
      100 * static_cast<float>(frames) / (tile_of(band.heard, to, tile).square().rowwise().sum() + 1e-10F);
  for (auto frame : tile_of(weights, 0, 0).colwise()) frame = frame.min(most);
  Eigen::ArrayXf explained(2 * reach + 1);
  for (Index lag = -reach; lag <= reach; ++lag) {
    BinMatrices sums(1, tile_bins, 2, 0);
    const float* earlier = source.at(0, 0, reach - lag);
    kernels::add_weighted_correlations(track, earlier, 0, frames, {{{weights.at(0, 0, reach), sums.at(0, 0, 0)}}});
    kernels::add_weighted_correlations(earlier, earlier, 0, frames, {{{weights.at(0, 0, reach), sums.at(0, 0, 1)}}});
    const auto cells = tile_of(sums, 0, 0);
    explained[lag + reach] = ((cells.col(0).square() + cells.col(1).square()) / (cells.col(2) + 1e-20F)).sum();
  }
  return explained;
}

void find_lag(const Band& band, const Eigen::ArrayXf& own, Index reach, Link& link) {
  constexpr std::array<Index, 4> tiles{3, 6, 10, 14};  // From 400 Hz to 1.9 kHz, which every line carries.
  Eigen::ArrayXf explained = Eigen::ArrayXf::Zero(2 * reach + 1);
  for (const Index tile : tiles) {
    if (tile < band.heard.tiles()) explained += explained_in(band, tile, link.from, link.to, own, reach);
  }
  Index best = 0;
  const float most = explained.maxCoeff(&best);
  const float chance = quantile(std::vector<float>(explained.begin(), explained.end()), 0.75);
  // Music that repeats has the same bleed at other lags too, but no more of it. Frames that overlap share much.
  const Index lag = best - reach;
  const float lead = std::abs(lag) == 2 || std::abs(lag) == 3 ? 1.4F : 2;
  link.lag = most > 5 * chance && most > lead * explained[reach] ? lag : 0;
  link.evidence = explained[reach + link.lag] / (chance + 1e-20F);
}

// The tracks' powers over a fifth of a second round each frame, from sums of magnitudes.
class Envelopes {
 public:
  Envelopes(const Band& band, const std::vector<Range>& runs)
      : trust_(band.trust), powers_(Eigen::ArrayXXf::Zero(band.frames(), band.heard.rows())) {
    for (int run = 0; run < std::ssize(runs); ++run) runs_.insert(runs_.end(), runs[run].count, run);
    parallel_for(powers_.cols(), [&](Index track) {
      Eigen::ArrayXf sums = Eigen::ArrayXf::Zero(band.frames() + 2 * side);
      for (Index tile = 1; tile < band.heard.tiles(); ++tile) {
        const auto cells = tile_of(band.heard, static_cast<int>(track), tile);
        for (Index t = 0; t < band.frames(); ++t)
          sums[t + side] += (cells.col(2 * t).square() + cells.col(2 * t + 1).square()).sqrt().sum();
      }
      for (Index t = 0; t < band.frames(); ++t)
        powers_(t, track) = square(sums.segment(t, 2 * side + 1).sum()) + 1e-20F;
    });
  }

  // From 1 in the frames in which a track is well above all that the `rivals` put into it, to near 0.
  Eigen::ArrayXf own(int track, const std::vector<Link>& rivals) const {
    constexpr double margin = 4;
    return Eigen::ArrayXf::NullaryExpr(powers_.rows(), [&](Index t) {
      double bleed = 0;
      for (const Link& rival : rivals) {
        if (rival.to != track || !std::isfinite(rival.bleed)) continue;
        const Index earlier = std::clamp<Index>(t - rival.lag, 0, powers_.rows() - 1);
        // The echo outlasts its source.
        const float power =
            std::max(powers_(earlier, rival.from), 0.2F * powers_(std::max<Index>(0, earlier - 4), rival.from));
        bleed += rival.bleed * power;
      }
      return static_cast<float>(0.01 + 1 / (1 + std::pow(margin * bleed / powers_(t, track), 4)));
    });
  }

  // Whether a fair share of a track's sound is its own.
  bool has_own(int track, const Eigen::ArrayXf& own) const {
    const Eigen::ArrayX<bool> sounds = powers_.col(track) > audible(track);
    return 10 * (sounds && own > 0.5F).count() > sounds.count();
  }

  // The bleed of a link, from the loud frames that are its source's own. If hardly any are, all count.
  double bleed(const Link& link, const Eigen::ArrayXf& own) const {
    const auto from = powers_.col(link.from);
    const float least = audible(link.from);
    const float least_own = has_own(link.from, own) ? 0.5F : 0;
    std::vector<Index> frames;
    std::vector<float> powers;
    for (Index t = 0; t < from.size(); ++t) {
      const Index first = std::min(t, t + link.lag) - side;
      const Index last = std::max(t, t + link.lag) + side;
      if (first < 0 || last >= from.size() || runs_[first] != runs_[last]) continue;
      const bool trusted = trust_.col(link.to).segment(t + link.lag - side, 2 * side + 1).minCoeff() > 0;
      if (!trusted || !(from[t] > least) || own[t] <= least_own) continue;
      frames.push_back(t);
      powers.push_back(from[t]);
    }
    const float loud = powers.empty() ? 0 : 0.2F * quantile(powers, 0.9);
    std::vector<float> ratios;
    for (const Index t : frames) {
      if (from[t] > loud) ratios.push_back(powers_(t + link.lag, link.to) / from[t]);
    }
    return ratios.empty() ? link.bleed : quantile(ratios, 0.05);
  }

 private:
  static constexpr Index side = 3;

  float audible(int track) const {
    return 0.02F * quantile(std::vector<float>(powers_.col(track).begin(), powers_.col(track).end()), 0.9);
  }

  const Eigen::ArrayXXf& trust_;
  Eigen::ArrayXXf powers_;
  std::vector<int> runs_;  // Of each frame.
};

}  // namespace

const Link* link_between(int from, int to, const std::vector<Link>& links) {
  const auto found = std::ranges::find_if(links, [&](const Link& link) { return link.from == from && link.to == to; });
  return found == links.end() ? nullptr : &*found;
}

bool is_mirrored(const Link& link, const std::vector<Link>& links) {
  const Link* back = link_between(link.to, link.from, links);
  return link.lag != 0 && back != nullptr && std::abs(link.lag + back->lag) <= 1;
}

// What a track has of other sources would pass for a link of its own: a third talker for one with no lag, and a late
// echo for one that runs back in time. So a link is judged where its source leads, and again once the echoes are known.
void find_lags(const Band& band, const std::vector<Range>& runs, Index reach, std::vector<Link>& links) {
  const Envelopes envelopes(band, runs);
  std::vector<Link> known = links;
  parallel_for(std::ssize(links), [&](Index i) {
    Link& link = links[i];
    std::vector<Link> rivals = known;
    std::erase_if(rivals, [&](const Link& rival) { return rival.from == link.to; });
    const Eigen::ArrayXf own = envelopes.own(link.from, rivals);
    find_lag(band, own, reach, link);
    if (link.lag != 0) link.bleed = envelopes.bleed(link, own);
  });

  // Of two mirrored links, the better attested is taken for true.
  known.clear();
  std::ranges::copy_if(links, std::back_inserter(known), [&](const Link& link) {
    return !is_mirrored(link, links) || link.evidence > link_between(link.to, link.from, links)->evidence;
  });
  parallel_for(std::ssize(links), [&](Index i) {
    Link& link = links[i];
    if (std::ranges::none_of(known, [&](const Link& rival) { return rival.to == link.from && rival.lag != 0; })) return;
    const Eigen::ArrayXf own = envelopes.own(link.from, known);
    if (envelopes.has_own(link.from, own)) {
      const double before = link.evidence;
      find_lag(band, own, reach, link);
      // What is left of the echo still runs back in time, but is much fainter.
      if (link.lag < 0 && 2 * link.evidence < before) link.evidence = 0;
    }
    link.bleed = envelopes.bleed(link, own);
  });
}

}  // namespace unmix
