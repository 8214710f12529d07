#include "conversation/guided_separation.hpp"

#include "core/as_vector.hpp"
#include "kernels/bin_matrices.hpp"
#include "kernels/guided.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

using Source = SpatialModel::Source;

constexpr Index long_hops_of_context = 7;
// A turn's sound starts a little before it is noticed, and its echo goes on after it.
constexpr double lead_seconds = 0.15;
constexpr double tail_seconds = 0.35;
constexpr double fade_seconds = 0.05;

std::vector<const BinMatrices*> each_place(const Conversation& conversation, BinMatrices Place::*kind) {
  std::vector<const BinMatrices*> matrices;
  for (const Place& place : conversation.places) matrices.push_back(&(place.*kind));
  return matrices;
}

// Noise changes slowly with frequency, so each bin of a long frame takes that of the nearest short one.
BinMatrices on_long_frames(const BinMatrices& noise, Index bins) {
  constexpr Index ratio = 2 * Framing::hops_in_long_hop;
  BinMatrices fine(noise.rows(), bins, noise.columns(), 0);
  for (int row = 0; row < noise.rows(); ++row) {
    for (Index column = 0; column < noise.columns(); ++column) {
      for (Index bin = 0; bin < bins; ++bin)
        fine.set(row, bin, column, noise.get(row, (bin + ratio / 2) / ratio, column));
    }
  }
  return fine;
}

// The matrices of the places that speak in a stretch, and how likely each is in each frame.
struct Mixture {
  Mixture(const SpatialModel& model, const BinMatrices& white_noise, const std::vector<int>& places,
          Eigen::ArrayXXf frame_priors)
      : covariances(model.stacked(&Source::covariance, places)),
        precisions(model.stacked(&Source::precision, places)),
        paths(model.stacked(&Source::paths, places)),
        noise(white_noise),
        priors(std::move(frame_priors)) {}

  int sources() const { return static_cast<int>(priors.rows()); }

  // With variances from the directions of the points alone.
  void filter(Index tile, kernels::Cells white, const BinMatrices& rows, Spectra& outputs) const {
    Field posteriors(sources(), tile_bins, white.columns);
    Field variances(sources(), tile_bins, white.columns);
    kernels::angular_posteriors(precisions.tile(tile), white, priors.data(), posteriors.tile(0), variances.tile(0));
    filter(tile, white, variances, rows, outputs);
  }
  void filter(Index tile, kernels::Cells white, const Field& variances, const BinMatrices& rows,
              Spectra& outputs) const {
    kernels::wiener_filter(covariances.tile(tile), noise.tile(tile), rows.tile(tile), variances.tile(0), priors.data(),
                           white, outputs.tile(tile));
  }

  BinMatrices covariances;
  BinMatrices precisions;
  BinMatrices paths;
  const BinMatrices& noise;
  Eigen::ArrayXXf priors;
};

// Each source's variance is the power of its estimate, and never far below the others'.
Field variances_from(const Spectra& estimates, const Mixture& mixture, const BinMatrices& guides, Index tile) {
  const Index frames = estimates.columns();
  const int size = static_cast<int>(guides.columns());
  Field variances(estimates.rows(), tile_bins, frames);
  constexpr float stray = 0.03F;
  Tile total = Tile::Zero(tile_bins, frames);
  for (int n = 0; n < estimates.rows(); ++n) {
    const auto parts = tile_of(estimates, n, tile);
    auto power = tile_of(variances, n, 0);
    for (Index t = 0; t < frames; ++t) power.col(t) = parts.col(2 * t).square() + parts.col(2 * t + 1).square();
    total += power;
  }
  BinMatrices scaled(1, tile_bins, size);
  BinMatrices level(1, tile_bins, 1);
  for (int n = 0; n < estimates.rows(); ++n) {
    const kernels::Cells guide = guides.tile(tile).some_rows(n, 1);
    kernels::matrix_product(guide, mixture.precisions.tile(tile).some_rows(Index{n} * size, size), scaled.tile(0));
    kernels::adjoint_product(scaled.tile(0), guide, 1, level.tile(0));
    const Cell scale = (Cell::Map(level.at(0, 0)).max(0) + 1e-12F).inverse();
    auto power = tile_of(variances, n, 0);
    power = ((power + stray * total).colwise() * scale).min(1e12F);
  }
  return variances;
}

// Only the `count` samples from `first` on of one row, since a talker is silent most of the time.
Audio synthesised(const Stft& stft, const Spectra& spectra, int row, Index first, Index count) {
  const Index skipped = first / stft.hop();
  Audio whole(1, round_up(first + count, stft.hop()) - skipped * stft.hop(), 1);
  Fft fft(stft.size());
  for (Index frame = 0; frame <= whole.frames() / stft.hop(); ++frame) {
    fft.inverse_from(spectra.at(row, 0, skipped + frame), spectra.tile_stride());
    stft.add_frame(fft, frame, whole[0]);
  }
  return Audio(whole.slice(first % stft.hop(), count));
}

// Fades in from `first` and out until `end`, which may lie outside the samples.
void fade_at_edges(std::span<float> samples, Index first, Index end, double length) {
  const auto reach = static_cast<Index>(length) + 1;
  for (Index t = 0; t < std::min(first + reach, std::ssize(samples)); ++t)
    samples[t] *= smooth_step(static_cast<double>(t - first) / length);
  for (Index t = std::max<Index>(0, end - reach); t < std::ssize(samples); ++t)
    samples[t] *= smooth_step(static_cast<double>(end - t) / length);
}

}  // namespace

// The places that speak in a stretch, and when.
struct GuidedSeparation::Turns {
  std::vector<int> places;
  std::vector<std::vector<Turn>> of_place;

  // Places by frames: 1 where a turn comes within `reach` samples of the frame's centre.
  Eigen::ArrayXXf in_frames(Index first_centre, Index hop, Index frames, Index reach) const {
    Eigen::ArrayXXf active = Eigen::ArrayXXf::Zero(std::ssize(places), frames);
    for (Index k = 0; k < active.rows(); ++k) {
      for (const Turn& turn : of_place[k]) {
        const Index end = std::min(frames, (turn.end + reach - first_centre) / hop + 1);
        for (Index t = std::max<Index>(0, (turn.first - reach - first_centre) / hop + 1); t < end; ++t)
          active(k, t) = 1;
      }
    }
    return active;
  }
};

int place_of(const Conversation& conversation, Presence presence) {
  int index = 0;
  while (conversation.places[index].talker != presence.source || presence.place-- > 0) ++index;
  return index;
}

GuidedSeparation::GuidedSeparation(const Conversation& conversation, const Timeline& timeline,
                                   std::shared_ptr<const Recording> microphones, MicrophoneSet untrusted)
    : conversation_(conversation),
      timeline_(timeline),
      microphones_(std::move(microphones)),
      framing_(microphones_->rate()),
      talkers_(std::ranges::max_element(conversation.places, {}, &Place::talker)->talker + 1),
      width_(conversation.places[0].brief.rows() - microphones_->channels()),
      brief_(each_place(conversation, &Place::brief), untrusted),
      lasting_(each_place(conversation, &Place::lasting), untrusted),
      brief_noise_(brief_.whitened(conversation.background.noise)),
      lasting_noise_(lasting_.whitened(on_long_frames(conversation.background.noise, framing_.lasting().bins()))) {}

Index GuidedSeparation::stretch(int rate) { return 64 * Framing::hops_in_long_hop * Framing(rate).brief().hop(); }

GuidedSeparation::Turns GuidedSeparation::turns_around(Index first, Index end) const {
  const auto lead = static_cast<Index>(lead_seconds * rate());
  const auto tail = static_cast<Index>(tail_seconds * rate());
  std::vector<std::vector<Turn>> all(conversation_.places.size());
  auto segment = std::ranges::upper_bound(timeline_, first - tail, {}, &Segment::end);
  for (; segment != timeline_.end() && segment->first - lead < end; ++segment) {
    for (const Presence& presence : segment->active) {
      std::vector<Turn>& turns = all[place_of(conversation_, presence)];
      if (turns.empty() || turns.back().end < segment->first - lead) turns.push_back({segment->first - lead, 0});
      turns.back().end = segment->end + tail;
    }
  }
  Turns turns;
  for (int place = 0; place < std::ssize(all); ++place) {
    if (all[place].empty()) continue;
    turns.places.push_back(place);
    turns.of_place.push_back(std::move(all[place]));
  }
  return turns;
}

Audio GuidedSeparation::separate_low_band(const Spectra& spectra, Index origin, const Turns& turns) const {
  const Stft& stft = framing_.lasting();
  const Audio low = framing_.low_band(spectra);
  const Spectra white = product(lasting_.whiten, stft.analyse(low));
  const Index hop = Framing::hops_in_long_hop * framing_.brief().hop();
  const Mixture mixture(lasting_, lasting_noise_, turns.places,
                        turns.in_frames(origin - hop, hop, white.columns(), hop / 2));
  // A talker's power is judged at one microphone: that of their output or, if they have several, the first that is
  // used.
  std::vector<int> rows(mixture.sources());
  for (int n = 0; n < mixture.sources(); ++n) rows[n] = n * width_ + conversation_.microphones[0] % width_;
  const BinMatrices guides = chosen_rows(mixture.paths, rows);

  // Estimates that have been made audio again are consistent from frame to frame, and tell the variances better.
  Spectra estimates(guides.rows(), white.bins(), white.columns());
  for_tiles(white.tiles(), [&](Index tile) { mixture.filter(tile, white.tile(tile), guides, estimates); });
  Audio voices = Audio::uninitialised(mixture.paths.rows(), low.frames(), low.rate());
  stft.synthesise(estimates, voices.channel(0, guides.rows()));
  estimates = stft.analyse(voices.channel(0, guides.rows()));

  Spectra outputs(voices.channels(), white.bins(), white.columns());
  for_tiles(white.tiles(), [&](Index tile) {
    mixture.filter(tile, white.tile(tile), variances_from(estimates, mixture, guides, tile), mixture.paths, outputs);
  });
  stft.synthesise(outputs, voices);
  return voices;
}

Spectra GuidedSeparation::separate_high_band(const Spectra& spectra, Index origin, const Turns& turns) const {
  const Index hop = framing_.brief().hop();
  const Mixture mixture(brief_, brief_noise_, turns.places, turns.in_frames(origin, hop, spectra.columns(), hop));
  Spectra outputs(mixture.paths.rows(), spectra.bins(), spectra.columns());
  const Index low_tiles = framing_.low_bins() / tile_bins;
  for_tiles(spectra.tiles() - low_tiles, [&](Index index) {
    const Index tile = low_tiles + index;
    Spectra white(brief_.whiten.rows(), tile_bins, spectra.columns());
    kernels::matrix_product(brief_.whiten.tile(tile), spectra.tile(tile), white.tile(0));
    mixture.filter(tile, white.tile(0), mixture.paths, outputs);
  });
  return outputs;
}

void GuidedSeparation::read(Index first, MutableAudioView block) const {
  for (int output = 0; output < block.channels(); ++output) std::ranges::fill(block[output], 0.0F);
  const Index hop = framing_.brief().hop();
  const Index long_hop = Framing::hops_in_long_hop * hop;
  const Index origin = (first / long_hop - long_hops_of_context) * long_hop;
  const Index length = round_up(first + block.frames() - origin, long_hop) + long_hops_of_context * long_hop;
  const Turns turns = turns_around(origin, origin + length);
  if (turns.places.empty()) return;

  const Spectra spectra = framing_.analyse(*microphones_, {origin / hop, length / hop + 1}, framing_.brief().bins());
  Spectra outputs = separate_high_band(spectra, origin, turns);
  framing_.set_low_band(separate_low_band(spectra, origin, turns), outputs);

  for (int row = 0; row < outputs.rows(); ++row) {
    const int output = conversation_.places[turns.places[row / width_]].talker * width_ + row % width_;
    for (const Turn& turn : turns.of_place[row / width_]) {
      const Index begin = std::max(turn.first, first);
      const Index end = std::min(turn.end, first + block.frames());
      if (begin >= end) continue;
      Audio voice = synthesised(framing_.brief(), outputs, row, begin - origin, end - begin);
      fade_at_edges(voice[0], turn.first - begin, turn.end - begin, fade_seconds * rate());
      as_vector(block[output].subspan(begin - first, end - begin)) += as_vector(voice[0]);
    }
  }
}

}  // namespace unmix
