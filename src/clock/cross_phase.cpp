#include "clock/cross_phase.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/numbers.hpp"
#include "kernels/frames.hpp"

namespace unmix {
namespace {

using std::numbers::pi;

constexpr double frame_seconds = 0.256;
constexpr Index lowest_bin = 24;  // Hum and rumble below 100 Hz are alike at any lag.
constexpr Index lag_steps = 6 * CrossPhase::bins;

/// a times the conjugate of b, without the standard operator's slow care for infinities.
template <class Real>
std::complex<Real> times_conjugate(std::complex<Real> a, std::complex<Real> b) {
  return {a.real() * b.real() + a.imag() * b.imag(), a.imag() * b.real() - a.real() * b.imag()};
}

double inner_product(const Phases& a, const Phases& b) {
  std::complex<float> sum = 0;
  for (Index bin = 0; bin < CrossPhase::bins; ++bin) {
    sum += std::complex(a[bin].real() * b[bin].real(), a[bin].imag() * b[bin].imag());
  }
  return sum.real() + sum.imag();
}

double norm_of_pair(const Phases& a, const Phases& b) { return std::sqrt(energy(a) * energy(b)) + 1e-9; }

}  // namespace

double energy(const Phases& phases) { return inner_product(phases, phases); }

void add(const Phases& phases, Phases& sum) { std::ranges::transform(phases, sum, sum.begin(), std::plus()); }

CrossPhase::CrossPhase(const OneChannel& first, const OneChannel& second)
    : first_(first),
      second_(second),
      fft_(nearest_fft_size(frame_seconds * first.rate())),
      lag_fft_(lag_steps),
      bin_hertz_(first.rate() / static_cast<double>(fft_.size())),
      window_(fft_.size()) {
  for (Index i = 0; i < fft_.size(); ++i) {
    window_[i] = square(std::sin(static_cast<float>(pi) * static_cast<float>(i) / static_cast<float>(fft_.size())));
  }
}

bool CrossPhase::overlaps(double time, double lag) const {
  const auto inside = [&](const OneChannel& channel, double at) {
    return at >= hop_seconds() && at + hop_seconds() <= channel.seconds();
  };
  return inside(first_, time) && inside(second_, time + lag);
}

/// Returns the power. The spectrum is scaled by it, so that no product overflows at any gain.
double CrossPhase::transform(const OneChannel& channel, Index start, Phases& spectrum) {
  channel.read(start, {fft_.samples(), 1, fft_.size(), 0, channel.rate()});
  kernels::multiply(fft_.samples(), window_.data(), fft_.size(), fft_.samples());
  fft_.forward();
  const Index end = std::min(bins, fft_.bins() * 7 / 8);
  double power = 0;
  for (Index bin = lowest_bin; bin < end; ++bin) {
    power += square<double>(fft_.spectrum()[bin].real()) + square<double>(fft_.spectrum()[bin].imag());
  }
  spectrum.assign(bins, 0);
  if (!(power > 1e-70 && power < 1e70)) return 0;
  const auto scale = static_cast<float>(1 / std::sqrt(power));
  for (Index bin = lowest_bin; bin < end; ++bin) spectrum[bin] = fft_.spectrum()[bin] * scale;
  return power;
}

CrossPhase::Frame CrossPhase::frame(double time, double lag) {
  const Index start = std::llround((time - hop_seconds()) * first_.rate());
  const Index whole_lag = std::llround(lag * first_.rate());
  Frame frame;
  Phases reference;
  frame.first_power = transform(first_, start, reference);
  frame.second_power = transform(second_, start + whole_lag, frame.phases);
  for (Index bin = 0; bin < bins; ++bin) {
    const std::complex<float> cross = times_conjugate(frame.phases[bin], reference[bin]);
    // The floor lies above the rounding in bands that hold nothing, which is alike in both recorders at any lag.
    frame.phases[bin] = cross * (1 / std::sqrt(square(cross.real()) + square(cross.imag()) + 1e-22F));
  }
  advance(frame.phases, lag - static_cast<double>(whole_lag) / first_.rate());
  return frame;
}

void CrossPhase::advance(Phases& phases, double lag) const {
  const std::complex<double> step = std::polar(1.0, -2 * pi * bin_hertz_ * lag);
  std::complex<double> turn = 1;
  for (auto& phase : phases) {
    phase = times_conjugate(phase, std::complex<float>(turn));
    turn = times_conjugate(turn, std::conj(step));
  }
}

Match CrossPhase::match(const Phases& phases, const Phases& known, double centre, double reach) {
  std::fill_n(lag_fft_.spectrum(), lag_fft_.bins(), 0);
  std::ranges::transform(phases, known, lag_fft_.spectrum(), times_conjugate<float>);
  lag_fft_.inverse();
  const double steps_per_second = lag_steps * bin_hertz_;
  const auto at = [&](Index step) -> double { return lag_fft_.samples()[(step + 4 * lag_steps) % lag_steps]; };
  Index best = std::lround(centre * steps_per_second);
  const Index span = std::min(static_cast<Index>(std::ceil(reach * steps_per_second)), lag_steps / 2);
  for (Index step = best - span, last = best + span; step <= last; ++step) {
    if (at(step) > at(best)) best = step;
  }
  // Near its top the peak is a cosine. The flank of a peak that lies out of reach is no match.
  const double before = at(best - 1);
  const double after = at(best + 1);
  if (!(at(best) > std::max({before, after, 0.0}))) return {centre, 0};
  const double frequency = std::acos(std::max(-0.99, (before + after) / (2 * at(best))));
  const double phase = std::atan2(after - before, 2 * at(best) * std::sin(frequency));
  return {(static_cast<double>(best) + phase / frequency) / steps_per_second,
          at(best) / std::cos(phase) / (2 * norm_of_pair(phases, known))};
}

double CrossPhase::similarity(Phases phases, const Phases& known, double lag) const {
  advance(phases, lag);
  return inner_product(phases, known) / norm_of_pair(phases, known);
}

double CrossPhase::strongest_lag(const Phases& phases) {
  const Match upright = match(phases, Phases(bins, 1), 0, hop_seconds());
  const Match inverted = match(phases, Phases(bins, -1), 0, hop_seconds());
  return upright.similarity >= inverted.similarity ? upright.lag : inverted.lag;
}

}  // namespace unmix
