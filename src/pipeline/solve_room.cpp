#include "pipeline/solution.hpp"
#include "room/images.hpp"
#include "room/noise_floor.hpp"
#include "room/ownership.hpp"
#include "room/room.hpp"
#include "room/rumble.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/convolver.hpp"
#include "spectral/response.hpp"
#include "spectral/stft.hpp"
#include "unmix/resample.hpp"

namespace unmix {
namespace {

// By how much the rate can be divided and keep the audible band, or all but a millionth of the energy.
int spare_rate_factor(AudioView audio) {
  constexpr double audible_hz = 20000;
  const Stft stft = Stft::lasting(0.032, audio.rate(), 4);
  const Spectra spectra = stft.analyse(audio.channel(0));
  const BinMatrices powers = covariance(spectra, spectra);
  std::vector<double> below{0};
  for (Index bin = 0; bin < powers.bins(); ++bin) below.push_back(below.back() + powers.get(0, bin).real());
  const auto bins = static_cast<double>(std::ranges::lower_bound(below, below.back() * (1 - 1e-6)) - below.begin());
  const double band_hz = std::clamp(bins * audio.rate() / static_cast<double>(stft.size()), 3400.0, audible_hz);
  // Resampling keeps nine tenths of the band. FFTs need a factor with small primes, which also divides the rate.
  int factor = 1;
  for (const int candidate : {2, 3, 4, 6, 8, 12, 16, 24}) {
    if (audio.rate() % candidate == 0 && 0.45 * audio.rate() / candidate >= band_hz) factor = candidate;
  }
  return factor;
}

// From the sources to the outputs, given the paths from the sources to each output's microphone. Each source gets
// the shares that it owns. Rumble is shared out equally, which errs least.
BinMatrices images_of(BinMatrices paths, const std::vector<Image>& outputs, const std::vector<Field>& owned,
                      const Field& rumble) {
  BinMatrices shared = paths;
  scale_rows(shared, rumble);
  as_array(paths) -= as_array(shared);
  for (int row = 0; row < paths.rows(); ++row) {
    BinMatrices parts = adjoint(some_rows(paths, row, 1));
    scale_rows(parts, owned[outputs[row].source]);
    std::ranges::copy(adjoint(parts).values(), paths.at(row, 0));
  }
  as_array(paths) += as_array(shared) / static_cast<float>(paths.columns());
  return paths;
}

// The same, to what must be added to each output's microphone to take the other sources out of it.
BinMatrices antidotes_of(BinMatrices paths, const std::vector<Image>& outputs) {
  keep_columns(paths, [&](int row, Index column) { return column != outputs[row].source; });
  as_array(paths) *= -1;
  return paths;
}

FilterBank filters_to(const std::vector<Image>& outputs, const FilterBank& demixing, AudioView audio, bool tracks) {
  std::vector<int> heard_at;
  std::vector<int> rows;
  for (const Image& image : outputs) {
    if (std::ranges::count(heard_at, image.channel) == 0) heard_at.push_back(image.channel);
    rows.push_back(static_cast<int>(std::ranges::find(heard_at, image.channel) - heard_at.begin()));
  }
  Audio targets = Audio::uninitialised(static_cast<int>(heard_at.size()), audio.frames(), audio.rate());
  for (int k = 0; k < targets.channels(); ++k) copy_frames(audio.channel(heard_at[k]), 0, targets.channel(k));

  const FilterBank paths = paths_to_microphones(demixing, audio.channel(0, demixing.inputs), targets);

  const Index taps = paths.taps + demixing.taps;
  const Index size = next_fft_size(taps);
  BinMatrices response = chosen_rows(response_of(paths, size), rows);
  response = tracks
                 ? antidotes_of(std::move(response), outputs)
                 : images_of(std::move(response), outputs,
                             owned_shares(convolve(image_filters(demixing, paths), audio.channel(0, demixing.inputs))),
                             rumble_share(audio));
  const Index kept = paths.taps * 3 / 2;
  return trimmed(taps_of(product(response, response_of(demixing, size)), taps, paths.lead + demixing.lead), kept,
                 kept * 7 / 16);
}

}  // namespace

Solution solve_room(const Excerpt& excerpt, const Options& options, const Solution* earlier) {
  const int factor = spare_rate_factor(excerpt.audio);
  const Audio audio =
      with_noise_floor(factor > 1 ? resample(excerpt.audio, excerpt.audio.rate() / factor) : excerpt.audio);
  Options asked = options;
  if (earlier != nullptr) asked.sources = earlier->sources;
  const RoomSeparation room = separate_room(audio.channel(0, excerpt.useful), excerpt.levels.head(excerpt.useful),
                                            asked, earlier != nullptr ? std::optional(earlier->own) : std::nullopt);
  Solution solution;
  solution.sources = room.demixing.outputs;
  solution.own = room.own;
  solution.summary.mixing = room.own.empty() ? Mixing::room : Mixing::close;
  solution.summary.settings = room.settings;
  solution.summary.convergence = room.costs;
  solution.outputs = choose_outputs(excerpt, options.reference, room.powers, room.own);

  // A close-miked track is its microphone less the others, which leaves its own voice and its room tone untouched.
  const Reference::Kind kind = options.reference.kind;
  const bool tracks = !room.own.empty() && (kind == Reference::Kind::automatic || kind == Reference::Kind::own);
  for (int channel = 0; tracks && options.sources == 0 && channel < excerpt.useful; ++channel) {
    const bool silent = std::ranges::count(room.own, channel) == 0;
    if (silent) solution.outputs.push_back({static_cast<int>(solution.outputs.size()), channel});
  }
  solution.filters = upsampled(filters_to(solution.outputs, room.demixing, audio, tracks), factor);
  for (int k = 0; tracks && k < solution.filters.outputs; ++k) {
    solution.filters.filter(k, solution.outputs[k].channel)[solution.filters.lead] += 1;
  }
  return solution;
}

}  // namespace unmix
