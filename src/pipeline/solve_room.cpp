#include "bins/noise_floor.hpp"
#include "pipeline/output_filters.hpp"
#include "room/room.hpp"
#include "spectral/bin_algebra.hpp"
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
  solution.filters = upsampled(output_filters(solution.outputs, room.demixing, audio, tracks), factor);
  for (int k = 0; tracks && k < solution.filters.outputs; ++k) {
    solution.filters.filter(k, solution.outputs[k].channel)[solution.filters.lead] += 1;
  }
  return solution;
}

}  // namespace unmix
