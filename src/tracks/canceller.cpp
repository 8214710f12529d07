#include "tracks/canceller.hpp"

#include "kernels/bleed.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

using kernels::complex_cell;

constexpr float echo_decay = 0.5F;  // In each frame: a reverberation time of 0.6 s.

// Silent taps at the end cost nothing.
std::span<const float> live_taps(const BinMatrices& shape, Index tile) {
  std::span<const float> taps(shape.at(0, tile), shape.tile_stride());
  while (!taps.empty() && std::ranges::all_of(taps.last(complex_cell), [](float value) { return value == 0; }))
    taps = taps.first(taps.size() - complex_cell);
  return taps;
}

Eigen::ArrayXf smoothed_power(const float* cells, Index frames) {
  Eigen::ArrayXf powers = Eigen::ArrayXf::Zero(frames + 2);
  kernels::frame_powers(cells, frames, &powers[1]);
  return powers.head(frames) + powers.segment(1, frames) + powers.tail(frames);
}

}  // namespace

Canceller::Canceller(const TrackSet& set, const Trajectory& trajectory, const Band& band, Index tile)
    : set_(set),
      trajectory_(trajectory),
      band_(band),
      tile_(tile),
      before_(set.before()),
      references_(set.tracks(), tile_bins, before_ + frames() + set.after(), 0),
      open_(set.tracks()) {}

void Canceller::start(Levels* levels) {
  for (int track = 0; track < set_.tracks(); ++track) {
    const Eigen::ArrayXf resting = 1 - trajectory_.sounding.col(track);
    kernels::subtract_frames(heard(track), resting.data(), heard(track), frames(), references_.at(track, 0, before_));
  }
  for (int track = 0; track < set_.tracks(); ++track) gate(track, heard(track), false, levels);
}

void Canceller::keep_leads() {
  constexpr float clear_lead = 4;  // In magnitude, over what may be bleed.
  Eigen::ArrayXXf shut(frames(), set_.tracks());
  for (int track = 0; track < set_.tracks(); ++track) {
    RealGrid bleed = possible_bleed(track, false);
    RealGrid own(1, tile_bins, frames(), 0);
    kernels::add_echoing_power(heard(track), frames(), echo_decay, 1, own.at(0, 0));
    const auto magnitudes = [](RealGrid& power) -> Eigen::ArrayXf {
      return tile_of(power, 0, 0).sqrt().colwise().sum();
    };
    shut.col(track) = (4 - 3 * magnitudes(own) / (clear_lead * magnitudes(bleed) + 1e-20F)).max(0).min(1);
  }
  for (int track = 0; track < set_.tracks(); ++track) {
    float* cells = references_.at(track, 0, before_);
    kernels::subtract_frames(cells, &shut(0, track), cells, frames(), cells);
  }
}

std::vector<Range> Canceller::live_frames(const BleedPath& path) const {
  std::vector<Range> runs;
  for (const Range& open : open_[path.from]) {
    const Index first = std::max<Index>(0, open.first + path.lag);
    const Index end = std::min(frames(), open.end() + path.lag + path.shapes[0].columns() - 1);
    if (first >= end) continue;
    if (runs.empty() || runs.back().end() < first) runs.push_back({first, 0});
    runs.back().count = end - runs.back().first;
  }
  return runs;
}

Index Canceller::shapes_of(const BleedPath& path) const {
  return std::ranges::count_if(path.shapes, [&](const BinMatrices& shape) { return tile() < shape.tiles(); });
}

void Canceller::subtract(Index path, Index shape, std::span<const float> taps, Spectra& rest, float* output) const {
  for (const auto [first, count] : live_frames(set_.paths[path])) {
    float* out = output + first * complex_cell;
    kernels::filter_frames(taps.data(), std::ssize(taps) / complex_cell,
                           reference(set_.paths[path]) + first * complex_cell, count, out);
    kernels::subtract_frames(rest.at(0, 0, first), &trajectory_.gains[path](first, shape), out, count,
                             rest.at(0, 0, first));
  }
}

Spectra Canceller::cleaned(int track, std::vector<Spectra>* outputs) const {
  Spectra rest(1, tile_bins, frames());
  Spectra scratch(1, tile_bins, frames());
  std::copy_n(heard(track), rest.tile_stride(), rest.at(0, 0));
  for (Index p = 0; p < std::ssize(set_.paths); ++p) {
    const BleedPath& path = set_.paths[p];
    if (path.to != track) continue;
    const auto shapes = static_cast<int>(shapes_of(path));
    if (outputs != nullptr) (*outputs)[p] = Spectra(shapes, tile_bins, frames());
    for (int k = 0; k < shapes; ++k) {
      const std::span<const float> taps = live_taps(path.shapes[k], tile());
      if (outputs != nullptr || !taps.empty())
        subtract(p, k, taps, rest, outputs != nullptr ? (*outputs)[p].at(k, 0) : scratch.at(0, 0));
    }
  }
  return rest;
}

RealGrid Canceller::weights(int track, const Spectra& rest) const {
  constexpr float spread = 0.03F;  // So that no bin is drawn into a null of its own making.
  RealGrid inverses(1, tile_bins, frames());
  kernels::inverse_variances(rest.at(0, 0), heard(track), &band_.trust(0, track), spread, trajectory_.deepest, frames(),
                             inverses.at(0, 0));
  return inverses;
}

void Canceller::add_echoing_power(const BleedPath& path, float share, RealGrid& power) const {
  kernels::add_echoing_power(reference(path) - path_lead * complex_cell, frames(), echo_decay, share, power.at(0, 0));
}

RealGrid Canceller::possible_bleed(int track, bool is_cleaned) const {
  RealGrid bleed(1, tile_bins, frames(), 0);
  for (const BleedPath& path : set_.paths) {
    if (path.to == track) add_echoing_power(path, is_cleaned ? path.leftover[tile()] : path.level, bleed);
  }
  return bleed;
}

void Canceller::restrain(int track, Spectra& rest) const {
  constexpr float most_taken = 6;  // Times the power that was heard. Two sources can cancel each other by chance.
  Spectra taken(1, tile_bins, frames());
  as_array(taken) = Eigen::ArrayXf::Map(heard(track), rest.tile_stride()) - as_array(rest);
  const Eigen::ArrayXf room = most_taken * smoothed_power(heard(track), frames());
  const Eigen::ArrayXf shares = (room / (smoothed_power(taken.at(0, 0), frames()) + 1e-20F)).min(1);
  kernels::subtract_frames(heard(track), shares.data(), taken.at(0, 0), frames(), rest.at(0, 0));
  kernels::undo_ghosts(heard(track), frames(), taken.at(0, 0), rest.at(0, 0));
}

void Canceller::gate(int track, const float* sound, bool is_cleaned, Levels* levels) {
  constexpr float noise_margin = 2;
  const RealGrid bleed = possible_bleed(track, is_cleaned);
  alignas(64) const Cell noise = noise_margin * Cell::Map(set_.noises.at(track, tile()));
  if (levels != nullptr) {
    Eigen::ArrayXf powers(frames());
    kernels::frame_powers(sound, frames(), powers.data());
    levels->found.col(track) += powers.sqrt();
    kernels::frame_powers(heard(track), frames(), powers.data());
    levels->heard.col(track) += powers.sqrt();
    kernels::add_frame_magnitudes(bleed.at(0, 0), noise_margin * noise.sum(), frames(), &levels->unwanted(0, track));
  }
  Eigen::ArrayX<bool> passed(frames());
  kernels::gate_frames(sound, &trajectory_.sounding(0, track), bleed.at(0, 0), noise.data(), frames(),
                       references_.at(track, 0, before_), passed.data());
  std::vector<Range>& open = open_[track];
  open.clear();
  for (Index t = 0; t < frames(); ++t) {
    if (!passed[t]) continue;
    if (open.empty() || open.back().end() < t) open.push_back({t, 0});
    ++open.back().count;
  }
}

void Canceller::refer_to(int track, const Spectra& rest, Levels* levels) { gate(track, rest.at(0, 0), true, levels); }

void Canceller::add_evidence(int track, const Spectra& rest, const std::vector<Spectra>& outputs, Tally& tally) const {
  if (tile() == 0) return;  // Wind and rumble say nothing about the gains.
  const RealGrid inverses = weights(track, rest);
  for (Index p = 0; p < std::ssize(outputs); ++p) {
    if (outputs[p].rows() == 0) continue;
    for (const auto [first, count] : live_frames(set_.paths[p])) {
      for (int k = 0; k < outputs[p].rows(); ++k) {
        for (int m = 0; m <= k + 1; ++m) {
          kernels::add_frame_products(
              outputs[p].at(k, 0, first), m <= k ? outputs[p].at(m, 0, first) : rest.at(0, 0, first),
              inverses.at(0, 0, first), count, &tally.evidence[p](first, evidence_column(k) + m));
        }
      }
    }
  }
}

void Canceller::listen(Tally& tally) const {
  for (int track = 0; track < set_.tracks(); ++track) {
    std::vector<Spectra> outputs(set_.paths.size());
    add_evidence(track, cleaned(track, &outputs), outputs, tally);
  }
}

void Canceller::sweep(Tally* tally) {
  for (int track = 0; track < set_.tracks(); ++track) {
    std::vector<Spectra> outputs(tally != nullptr ? set_.paths.size() : 0);
    Spectra rest = cleaned(track, tally != nullptr ? &outputs : nullptr);
    if (tally != nullptr) add_evidence(track, rest, outputs, *tally);
    restrain(track, rest);
    refer_to(track, rest, tally != nullptr ? &tally->levels : nullptr);
  }
}

Tally::Tally(const Trajectory& trajectory)
    : levels{0 * trajectory.sounding, 0 * trajectory.sounding, 0 * trajectory.sounding} {
  for (const Eigen::ArrayXXf& gains : trajectory.gains)
    evidence.emplace_back(Evidence::Zero(gains.rows(), evidence_column(gains.cols())));
}

}  // namespace unmix
