#include "unmix/spectra.hpp"

#include <fmt/format.h>

#include <numeric>

#include "bins/textbook.hpp"
#include "bins/whitening.hpp"
#include "core/parallel.hpp"
#include "kernels/moments.hpp"
#include "mask/mask.hpp"
#include "pipeline/requests.hpp"
#include "spectral/bin_algebra.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

Spectra separated(const Spectra& spectra, int sources, const Options& options) {
  TextbookResult result = run_textbook_method(spectra, sources, options);
  const BinMatrices paths =
      regression(some_rows(spectra, options.reference.microphone, 1), product(result.demixing, spectra));
  if (!result.shares) return product(projected_back(result.demixing, paths, std::vector<int>(sources)), spectra);
  Mask mask{sources, std::move(result.demixing), std::move(*result.shares), std::vector<int>(sources),
            chosen_rows(paths, std::vector<int>(sources))};
  std::iota(mask.source_of.begin(), mask.source_of.end(), 0);
  return apply_mask(mask, spectra);
}

// Calls `use(value, cell)` with the place of each value in [frame][bin][row], and its real part in the grid. A few
// frames at a time keep both sides in the cache.
template <class Use>
void for_each_value(Spectra& grid, const Use& use) {
  parallel_ranges(grid.columns(), 8, [&](Index first, Index end) {
    const int rows = grid.rows();
    for (Index tile = 0; tile < grid.tiles(); ++tile) {
      const Index bins = std::min(tile_bins, grid.bins() - tile * tile_bins);
      for (Index frame = first; frame < end; ++frame) {
        for (int row = 0; row < rows; ++row) {
          const Index start = (frame * grid.bins() + tile * tile_bins) * rows + row;
          float* cell = grid.at(row, tile, frame);
          for (Index bin = 0; bin < bins; ++bin) use(start + bin * rows, cell + bin);
        }
      }
    }
  });
}

}  // namespace

std::vector<std::complex<float>> separate_spectra(std::span<const std::complex<float>> spectra, Index bins,
                                                  int channels, const Options& options) {
  if (!works_on_spectra(options.method)) throw Error("spectra are separated by auxiva, ilrma or fastmnmf");
  if (bins < 1 || channels < 2 || channels > most_channels || spectra.empty() ||
      std::ssize(spectra) % (bins * channels) != 0) {
    throw Error(fmt::format("{} values are not frames of {} bins on {} channels, of which there must be 2 to {}",
                            spectra.size(), bins, channels, most_channels));
  }
  check_request(options, channels, channels);
  const double energy =
      kernels::moments(reinterpret_cast<const float*>(spectra.data()), 2 * std::ssize(spectra)).squares;
  if (!std::isfinite(energy)) throw Error("the spectra hold a value that is not finite");
  if (energy == 0) throw Error("the spectra are silent");
  const auto level = static_cast<float>(std::sqrt(energy / static_cast<double>(spectra.size())));

  const Index frames = std::ssize(spectra) / (bins * channels);
  const int sources = options.sources > 0 ? options.sources : channels;
  std::vector<std::complex<float>> out(frames * bins * sources);
  with_threads(options.threads, [&] {
    Spectra tiled(channels, bins, frames);
    for (int m = 0; m < channels; ++m) tile_of(tiled, m, tiled.tiles() - 1) = 0;
    for_each_value(tiled, [values = spectra.data(), level](Index at, float* cell) {
      const std::complex<float> value = values[at] / level;
      cell[0] = value.real();
      cell[tile_bins] = value.imag();
    });
    tiled = separated(tiled, sources, options);
    for_each_value(tiled, [values = out.data(), level](Index at, const float* cell) {
      values[at] = std::complex(cell[0], cell[tile_bins]) * level;
    });
  });
  return out;
}

}  // namespace unmix
