#include "tracks/track_excerpt.hpp"

#include "core/parallel.hpp"

namespace unmix {

Band TrackExcerpt::band(Index first_tile, Index tiles) const {
  constexpr Index frames_at_once = 128;
  std::vector<Range> pieces;
  std::vector<Index> columns{0};
  for (const Range& run : runs) {
    for (Index first = run.first; first < run.end(); first += frames_at_once) {
      pieces.push_back({first, std::min(frames_at_once, run.end() - first)});
      columns.push_back(columns.back() + pieces.back().count);
    }
  }
  const Stft& stft = framing.stft;
  Band result(tracks->channels(), first_tile, tiles, columns.back());
  parallel_for(std::ssize(pieces), [&](Index i) {
    const Range piece = pieces[i];
    result.analyse(samples_of(piece, *tracks, gains, stft), stft, columns[i]);
    for (const Fault& fault : faults) {
      const Index end = std::min(piece.end(), ceil_div(fault.end, stft.hop()));
      for (Index t = std::max(piece.first, fault.first / stft.hop() - stft.overlap() + 1); t < end; ++t) {
        const Index column = columns[i] + t - piece.first;
        result.trust(column, fault.channel) = 0;
        for (Index tile = 0; tile < tiles; ++tile)
          std::fill_n(result.heard.at(fault.channel, tile, column), Spectra::cell, 0.0F);
      }
    }
  });
  return result;
}

void TrackExcerpt::distrust(const TrackSet& set, Band& band) const {
  band.trust *= open;
  Index column = 0;
  for (const Range& run : runs) {
    auto trust = band.trust.middleRows(column, run.count);
    // Even the first frame has the echo of what was not recorded.
    trust.topRows(std::min(set.before() + set.after(), run.count)) = 0;
    trust.bottomRows(std::min(set.after() + framing.stft.overlap(), run.count / 2)) = 0;
    column += run.count;
  }
}

}  // namespace unmix
