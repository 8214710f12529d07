#include "tracks/cleaned_tracks.hpp"

#include "core/as_vector.hpp"
#include "core/parallel.hpp"
#include "kernels/frames.hpp"
#include "spectral/bin_algebra.hpp"
#include "tracks/following.hpp"

namespace unmix {
namespace {

// Turns what a band's tracks hold into their bleed.
void find_bleed(const TrackSet& set, Index low_tiles, Band& band) {
  constexpr int sweeps = 4;
  Trajectory trajectory(set, band.frames());
  std::vector<Canceller> low = cancellers_for(set, trajectory, band, low_tiles);
  for (int round = 0; round < sweeps; ++round) follow_trajectory(low, trajectory);
  // Above 12 kHz two sources seldom meet, and the references do as they start.
  const Index swept_tiles = 4 * low_tiles;
  for_tiles(band.heard.tiles(), [&](Index tile) {
    Canceller canceller = tile < low_tiles ? std::move(low[tile]) : Canceller(set, trajectory, band, tile);
    if (tile >= low_tiles) canceller.start();
    if (tile >= low_tiles && tile < swept_tiles) canceller.sweep();
    for (int track = 0; track < set.tracks(); ++track) {
      Spectra rest = canceller.cleaned(track);
      canceller.restrain(track, rest);
      if (tile < swept_tiles && track + 1 < set.tracks()) canceller.refer_to(track, rest);
      tile_of(band.heard, track, tile) -= tile_of(rest, 0, 0);
    }
  });
}

// Digital silence stays so, right up to its edges.
void subtract_where_live(std::span<const float> heard, std::span<const float> bleed, float gain, std::span<float> out) {
  constexpr Index run = 32;
  as_vector(out) = (as_vector(heard) - as_vector(bleed)) / gain;
  for (Index first = 0, end = 0; first < std::ssize(heard); first = end) {
    for (end = first + 1; end < std::ssize(heard) && heard[end] == heard[first];) ++end;
    if (end - first >= run) std::fill(&out[first], out.data() + end, heard[first] / gain);
  }
}

}  // namespace

CleanedTracks::CleanedTracks(std::shared_ptr<const Recording> tracks, const TrackSet& set,
                             const std::vector<int>& microphones)
    : tracks_(std::move(tracks)), set_(set), framing_(tracks_->rate()) {
  for (const int channel : microphones)
    outputs_.push_back(static_cast<int>(std::ranges::find(set.channels, channel) - set.channels.begin()));
}

Index CleanedTracks::stretch(int rate, int tracks) {
  constexpr Index samples = Index{3} << 20;
  return round_up(std::clamp<Index>(samples / tracks, Index{4} * rate, Index{16} * rate),
                  TrackFraming(rate).stft.hop());
}

void CleanedTracks::read(Index first, MutableAudioView block) const {
  const Stft& stft = framing_.stft;
  const Index context = framing_.frames_in(0.5);
  // A reference has to be clean itself, as far as it is used.
  const Index before = set_.before() + std::max(set_.before(), context) + stft.overlap();
  const Index after = set_.after() + std::max(set_.after(), context);
  const Range range{first / stft.hop() - before, before + ceil_div(block.frames(), stft.hop()) + 1 + after};
  const Audio heard = samples_of(range, *tracks_, set_.gains, stft);
  Band band(set_.tracks(), 0, framing_.tiles, range.count);
  band.analyse(heard, stft, 0);
  find_bleed(set_, framing_.low_tiles, band);

  const Index skipped = first - range.first * stft.hop();
  Fft fft(stft.size());
  Buffer<float> taken(heard.frames());
  for (int output = 0; output < channels(); ++output) {
    const int track = outputs_[output];
    std::ranges::fill(taken, 0.0F);
    for (Index t = std::max<Index>(0, skipped / stft.hop() + 1 - stft.overlap());
         t * stft.hop() < skipped + block.frames(); ++t) {
      kernels::join_from_cells(band.heard.at(track, 0, t), framing_.tiles, band.heard.tile_stride(),
                               reinterpret_cast<float*>(fft.spectrum()));
      std::fill(fft.spectrum() + band.heard.bins(), fft.spectrum() + fft.bins(), 0.0F);
      fft.inverse();
      stft.add_frame(fft, t + stft.overlap() - 1, taken);
    }
    subtract_where_live(heard[track].subspan(skipped, block.frames()),
                        std::span(taken).subspan(skipped, block.frames()), set_.gains[track], block[output]);
  }
}

}  // namespace unmix
