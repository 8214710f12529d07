#include "clock/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

#include "core/numbers.hpp"

namespace unmix {
namespace {

constexpr double reach_seconds = 75;
constexpr std::array band_edges_hertz{100, 300, 550, 850, 1250, 1800, 2500, 3400, 5000};
constexpr int bands = band_edges_hertz.size() - 1;

Index onset_hop(int rate) { return nearest_fft_size(0.024 * rate) / 2; }

/// The change of each band's level from frame to frame. Unlike the level itself it is the same on a near and on a far
/// microphone, and unlike the waveform it is not blurred by drift.
Audio onsets(const OneChannel& channel, Index first_frame, Index frames) {
  const Index hop = onset_hop(channel.rate());
  Fft fft(2 * hop);
  std::vector<float> window(fft.size());
  for (Index i = 0; i < fft.size(); ++i) window[i] = static_cast<float>(square(i * (fft.size() - i))) / 1e12F;
  const auto edge = [&](int band) {
    return std::min(fft.bins(), band_edges_hertz[band] * fft.size() / channel.rate());
  };
  Audio changes(bands, frames, 0);
  std::array<double, bands> before{};
  constexpr Index batch = 64;
  Audio audio = Audio::uninitialised(1, (batch + 1) * hop, channel.rate());
  for (Index frame = 0; frame < frames; ++frame) {
    if (frame % batch == 0) channel.read((first_frame + frame) * hop, audio);
    std::transform(window.begin(), window.end(), &audio[0][frame % batch * hop], fft.samples(), std::multiplies());
    fft.forward();
    for (int band = 0; band < bands; ++band) {
      double power = 0;
      for (Index bin = edge(band); bin < edge(band + 1); ++bin) {
        power += square<double>(fft.spectrum()[bin].real()) + square<double>(fft.spectrum()[bin].imag());
      }
      const double change = (power - before[band]) / (power + before[band]);
      changes[band][frame] = std::isfinite(change) ? static_cast<float>(change) : 0;
      before[band] = std::isfinite(power) ? (power + before[band]) / 2 : 0;
    }
  }
  return changes;
}

/// The few lags at which the onsets agree best.
std::vector<double> likely_lags(const CrossPhase& pair, double start, double window_seconds, double expected_lag) {
  const double step = static_cast<double>(onset_hop(pair.first().rate())) / pair.first().rate();
  const auto frame_at = [&](const OneChannel& channel, double time) {
    return std::lround(std::clamp(time, 0.0, channel.seconds()) / step);
  };
  const Index first = frame_at(pair.first(), start);
  const Index frames = frame_at(pair.first(), start + window_seconds) - first;
  const Index other_first = frame_at(pair.second(), start + expected_lag - reach_seconds);
  const Index other_frames =
      frame_at(pair.second(), start + expected_lag + window_seconds + reach_seconds) - other_first;
  if (frames == 0 || other_frames == 0) return {};
  const Audio sought = onsets(pair.first(), first, frames);
  const Audio among = onsets(pair.second(), other_first, other_frames);

  Fft fft(next_fft_size(frames + other_frames));
  const auto spectrum_of = [&](AudioView band) {
    copy_frames(band, 0, {fft.samples(), 1, fft.size(), 0, 0});
    fft.forward();
    std::fill_n(fft.spectrum(), fft.bins() / 32, 0);  // Slow changes follow whose turn it is.
    return Phases(fft.spectrum(), fft.spectrum() + fft.bins());
  };
  Phases sum(fft.bins());
  for (int band = 0; band < bands; ++band) {
    const Phases a = spectrum_of(sought.channel(band));
    const Phases b = spectrum_of(among.channel(band));
    for (Index bin = 0; bin < fft.bins(); ++bin) sum[bin] += b[bin] * std::conj(a[bin]);
  }
  std::ranges::copy(sum, fft.spectrum());
  fft.inverse();

  std::vector<double> lags;
  float* agreement = fft.samples();
  while (lags.size() < 3) {
    const Index best = std::max_element(agreement, agreement + fft.size()) - agreement;
    lags.push_back(static_cast<double>(other_first - first + (best < other_frames ? best : best - fft.size())) * step);
    for (Index near = -4; near <= 4; ++near) agreement[(best + near + fft.size()) % fft.size()] = 0;
  }
  return lags;
}

/// Sound that repeats matches at several lags, so a newcomer has to be clearly better.
void keep_better(const std::optional<Lock>& newcomer, std::optional<Lock>& best) {
  if (newcomer && (!best || newcomer->strength > 1.2 * best->strength)) best = newcomer;
}

/// Whoever speaks, the cross-phases of frames half a second apart differ only by the drift between them. So the sum
/// of those differences shows both whether the recorders hear the same at this lag, and the drift.
/// Sources of opposite polarity can cancel in that sum, but not in the sum of the squares.
std::optional<Lock> test_lag(CrossPhase& pair, double start, double window_seconds, double lag) {
  constexpr std::size_t apart = 4;
  std::array sums{Phases(CrossPhase::bins), Phases(CrossPhase::bins)};
  std::deque<Phases> recent;
  for (int hops = 1; hops * pair.hop_seconds() < window_seconds; ++hops) {
    const double time = start + hops * pair.hop_seconds();
    if (!pair.overlaps(time, lag)) continue;
    recent.push_back(pair.frame(time, lag).phases);
    if (recent.size() <= apart) continue;
    for (Index bin = 0; bin < CrossPhase::bins; ++bin) {
      const std::complex<float> difference = recent.back()[bin] * std::conj(recent.front()[bin]);
      sums[0][bin] += difference;
      sums[1][bin] += square(difference);
    }
    recent.pop_front();
  }
  const double seconds = std::min(window_seconds, pair.first().seconds() - start);
  std::optional<Lock> best;
  for (const int power : {1, 2}) {
    const Phases& sum = sums[power - 1];
    const double interval = power * pair.hop_seconds() * apart;
    const Match match = pair.match(sum, Phases(CrossPhase::bins, 1), 0, widest_drift * interval);
    constexpr double sigmas_above_chance = 7;
    if (match.similarity * std::sqrt(2.0 * CrossPhase::bins) < sigmas_above_chance) continue;
    const double strength = match.similarity * std::sqrt(energy(sum) / CrossPhase::bins) * pair.hop_seconds() / seconds;
    keep_better(Lock{start + seconds / 2, lag, std::clamp(match.lag / interval, -widest_drift, widest_drift), strength},
                best);
  }
  return best;
}

}  // namespace

std::optional<Lock> search_near(CrossPhase& pair, double start, double window_seconds, double expected_lag) {
  constexpr double beyond_doubt = 0.4;
  std::optional<Lock> best = test_lag(pair, start, window_seconds, expected_lag);
  if (best && best->strength > beyond_doubt) return best;
  for (const double lag : likely_lags(pair, start, window_seconds, expected_lag)) {
    if (std::abs(lag - expected_lag) > 0.02) keep_better(test_lag(pair, start, window_seconds, lag), best);
  }
  return best;
}

std::optional<Lock> search(CrossPhase& pair) {
  constexpr double window_seconds = 30;
  const double seconds = pair.first().seconds();
  std::optional<Lock> best;
  // Three windows, of which the last lies past the latest start; then further ones while nothing has been found.
  double start = 0;
  for (int window = 0; start < seconds - window_seconds / 2 || window == 0; ++window) {
    if (window >= 3 && best) break;
    keep_better(search_near(pair, start, window_seconds, 0), best);
    start += window < 2 ? std::clamp((seconds - window_seconds) / 2, window_seconds, 45.0) : std::max(30.0, start / 4);
  }
  return best;
}

}  // namespace unmix
