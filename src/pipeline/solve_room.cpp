#include "bins/noise_floor.hpp"
#include "pipeline/output_filters.hpp"
#include "room/room.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/response.hpp"
#include "spectral/stft.hpp"
#include "unmix/resample.hpp"

namespace unmix {
namespace {

constexpr double audible_hz = 20000;

// The band that holds all but a millionth of a channel's energy. Ultrasound counts only if there is much of it.
double occupied_hz(AudioView channel) {
  const Stft stft = Stft::of_seconds(0.032, channel.rate(), 4);
  const Spectra spectra = stft.analyse(channel);
  const BinMatrices powers = covariance(spectra, spectra);
  std::vector<double> below{0};
  for (Index bin = 0; bin < powers.bins(); ++bin) below.push_back(below.back() + powers.get(0, bin).real());
  const auto all_but = [&](double share) {
    const auto bins = std::ranges::lower_bound(below, below.back() * (1 - share)) - below.begin();
    return static_cast<double>(bins) * channel.rate() / static_cast<double>(stft.size());
  };
  return std::max({3400.0, std::min(all_but(1e-6), audible_hz), all_but(0.1)});
}

// By how much the rate can be divided and keep the band of every channel.
int spare_rate_factor(AudioView audio) {
  // FFTs need a factor with small primes, which also divides the rate. Resampling keeps nine tenths of the band.
  std::vector<int> factors = {2, 3, 4, 6, 8, 12, 16, 24};
  std::erase_if(factors, [&](int factor) { return audio.rate() % factor != 0; });
  for (int channel = 0; channel < audio.channels() && !factors.empty(); ++channel) {
    const double band_hz = occupied_hz(audio.channel(channel));
    std::erase_if(factors, [&](int factor) { return 0.45 * audio.rate() / factor < band_hz; });
  }
  return factors.empty() ? 1 : factors.back();
}

// Adds `share` of each output's microphone to it, if that is among the inputs.
void add_microphones(FilterBank& filters, const std::vector<Image>& outputs, float share) {
  for (int k = 0; k < filters.outputs; ++k) {
    if (outputs[k].channel < filters.inputs) filters.filter(k, outputs[k].channel)[filters.lead] += share;
  }
}

}  // namespace

Solution solve_room(const Excerpt& excerpt, const Options& options) {
  const int factor = spare_rate_factor(excerpt.audio);
  const Audio audio =
      with_noise_floor(factor > 1 ? resample(excerpt.audio, excerpt.audio.rate() / factor) : excerpt.audio);
  const RoomSeparation room =
      separate_room(audio.channel(0, excerpt.useful), excerpt.levels.head(excerpt.useful), options);
  Solution solution;
  solution.sources = room.demixing.outputs;
  solution.summary.mixing = Mixing::room;
  solution.summary.settings = room.settings;
  solution.summary.convergence = room.costs;
  solution.outputs = choose_outputs(excerpt, options.reference, room.powers);
  solution.filters = output_filters(solution.outputs, room.demixing, audio, options.dereverb);
  if (factor > 1) {
    // The sources share equally what their microphone has above the band that was learned on.
    const float share = 1 / static_cast<float>(solution.sources);
    add_microphones(solution.filters, solution.outputs, -share);
    solution.filters = upsampled(solution.filters, factor);
    add_microphones(solution.filters, solution.outputs, share);
  }
  return solution;
}

}  // namespace unmix
