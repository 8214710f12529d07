#include "walking/walkers.hpp"

#include "core/as_vector.hpp"
#include "core/parallel.hpp"
#include "core/statistics.hpp"
#include "spectral/bin_algebra.hpp"
#include "walking/local_mixture.hpp"

namespace unmix {
namespace {

constexpr double modelled_hz = 8000;

Stft frames_at(int rate) { return Stft::of_seconds(Walkers::frame_seconds, rate); }

}  // namespace

Walkers::Walkers(const Recording& input, Array array, Paths paths, std::vector<Output> outputs)
    : input_(input),
      array_(std::move(array)),
      stft_(frames_at(input.rate())),
      paths_(std::move(paths)),
      outputs_(std::move(outputs)) {}

Walkers::Walkers(const Array& array, Paths paths, int microphones)
    : Walkers(*array.audio, array, std::move(paths), {}) {
  for (int path = 0; path < std::ssize(paths_.talkers); ++path) {
    for (int m = 0; m < microphones; ++m) outputs_.push_back({path, m, 0, {{m, 1}}});
  }
}

Index Walkers::stretch(int rate) { return 384 * frames_at(rate).hop(); }

// The frames are those of `Stft`, and the bins are whole tiles.
Spectra Walkers::analyse(Range range) const {
  constexpr Index in_cache = 32;
  const auto modelled = static_cast<Index>(modelled_hz / rate() * static_cast<double>(stft_.size()));
  Spectra spectra(array_.size(), std::min(modelled, stft_.bins()) / tile_bins * tile_bins, range.count);
  const Index before = stft_.overlap() - 1;
  parallel_ranges(range.count, in_cache, [&](Index first, Index end) {
    const Audio audio =
        array_.audio->excerpt((range.first + first - before) * stft_.hop(), (end - first + before) * stft_.hop());
    Fft fft(stft_.size());
    for (int m = 0; m < audio.channels(); ++m) {
      for (Index t = first; t < end; ++t) {
        stft_.load_frame(audio[m], t - first + before, fft);
        fft.forward_to(spectra.at(m, 0, t), spectra.tile_stride(), spectra.tiles());
      }
    }
  });
  return spectra;
}

std::vector<std::vector<Arrivals>> Walkers::arrivals_in(Range range) const {
  const Index size = LocalMixture::block_frames;
  const double ratio = static_cast<double>(stft_.hop()) / static_cast<double>(array_.framing.short_frames().hop());
  std::vector<std::vector<Arrivals>> arrivals(paths_.talkers.size());
  for (std::size_t k = 0; k < paths_.talkers.size(); ++k) {
    for (Index t = range.first; t < range.end(); t += size)
      arrivals[k].push_back(paths_.talkers[k].at(static_cast<double>(2 * t + size - 3) / 2 * ratio));
  }
  return arrivals;
}

void Walkers::read(Index first, MutableAudioView block) const {
  const Index hop = stft_.hop();
  const Index size = LocalMixture::block_frames;
  const Range wanted{first / hop, stft_.frames_for(first + block.frames()) - first / hop};
  // Every read has the same blocks.
  const Index margin = LocalMixture::context_blocks * size;
  const Index begin = std::max<Index>(0, wanted.first / size * size - margin);
  const Index end = std::max(wanted.end(), std::min(wanted.end() + margin, stft_.frames_for(frames())));
  const Range context{begin, round_up(end - begin, size)};
  const Spectra spectra = analyse(context);
  const LocalMixture mixture(spectra, arrivals_in(context), paths_.span,
                             static_cast<float>(rate()) / static_cast<float>(stft_.size()));
  std::vector<int> rows;
  for (const Output& output : outputs_) {
    if (output.row && std::ranges::count(rows, output.row->first) == 0) rows.push_back(output.row->first);
  }
  const Spectra images = rows.empty() ? Spectra() : mixture.images(rows);

  const Index lead = (stft_.overlap() - 1) * hop;
  const Audio heard = input_.excerpt(wanted.first * hop - lead, wanted.count * hop + lead);
  parallel_for(channels(), [&](Index index) {
    const Output& output = outputs_[index];
    Audio microphone = Audio::uninitialised(1, heard.frames(), rate());
    as_vector(microphone[0]) = as_vector(heard[output.channel]).array() - output.offset;
    Audio voice(1, wanted.count * hop, rate());
    Fft fft(stft_.size());
    Spectra frame(1, stft_.bins(), 1);
    for (Index t = 0; t < wanted.count; ++t) {
      const Index column = wanted.first + t - context.first;
      stft_.load_frame(microphone[0], t + stft_.overlap() - 1, fft);
      fft.forward_to(frame.at(0, 0), frame.tile_stride());
      // The treble is shared out as the octave below it is.
      Cell treble = Cell::Zero();
      const Index octave = spectra.tiles() / 2;
      for (Index tile = 0; tile < frame.tiles(); ++tile) {
        auto cell = tile_of(frame, 0, tile);
        if (tile >= spectra.tiles()) {
          cell *= treble.mean() / static_cast<float>(spectra.tiles() - octave);
          continue;
        }
        const auto share = Cell::Map(mixture.shares().at(output.path, tile, column));
        if (tile >= octave) treble += share;
        if (output.row) {
          const auto row = output.path * std::ssize(rows) + index_of(rows, output.row->first);
          cell = output.row->second * Tile::Map(images.at(static_cast<int>(row), tile, column), tile_bins, 2);
        } else {
          cell.colwise() *= share;
        }
      }
      fft.inverse_from(frame.at(0, 0), frame.tile_stride());
      stft_.add_frame(fft, t, voice[0]);
    }
    copy_frames(voice, first - wanted.first * hop, block.channel(static_cast<int>(index)));
  });
}

}  // namespace unmix
