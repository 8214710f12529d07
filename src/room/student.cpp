#include "room/student.hpp"

#include <Eigen/Core>
#include <numeric>

#include "bins/floors.hpp"
#include "core/parallel.hpp"
#include "kernels/sparsity.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"

namespace unmix::student {
namespace {

// Long enough to resolve a voice's harmonics, short enough to resolve its syllables.
Stft short_frames(int rate) { return Stft::of_seconds(0.064, rate, 2); }

// Leaves the frame's gradient in the FFT's samples. The two real bins count half.
float score_frame(Fft& fft) {
  fft.forward();
  std::complex<float>& highest = fft.spectrum()[fft.bins() - 1];
  const float edges = std::log((1 + std::norm(highest)) / (1 + std::norm(fft.spectrum()[0]))) / 2;
  highest /= 1 + std::norm(highest);
  const float sum = edges + kernels::student_score(reinterpret_cast<float*>(fft.spectrum()), fft.bins() - 1);
  fft.inverse();
  return sum;
}

}  // namespace

double cost(AudioView sources, MutableAudioView gradient) {
  const Stft stft = short_frames(sources.rate());
  const Index hops = ceil_div(sources.frames(), stft.hop());
  const Index pieces = std::min<Index>(8, hops);
  std::vector<double> sums(sources.channels() * pieces);
  parallel_for(std::ssize(sums), [&](Index task) {
    // Each piece adds only to its own samples, so the frame across a boundary is transformed twice.
    const int k = static_cast<int>(task / pieces);
    const Index first = hops * (task % pieces) / pieces;
    const Index last = hops * (task % pieces + 1) / pieces;
    const std::span<float> own =
        gradient[k].first(std::min(last * stft.hop(), sources.frames())).subspan(first * stft.hop());
    std::ranges::fill(own, 0.0F);
    Fft fft(stft.size());
    double sum = 0;
    for (Index frame = first; frame <= last; ++frame) {
      stft.load_frame(sources[k], frame, fft);
      const float frame_cost = score_frame(fft);
      if (frame < last || last == hops) sum += frame_cost;
      stft.add_frame(fft, frame - first, own);
    }
    sums[task] = sum;
  });
  return weight * std::accumulate(sums.begin(), sums.end(), 0.0) / static_cast<double>(sources.frames());
}

RealGrid best_gains(AudioView sources) {
  const Spectra spectra = short_frames(sources.rate()).analyse(sources);
  const RealGrid power = output_power(identity(spectra.rows(), spectra.bins(), spectra.rows()), spectra);
  RealGrid logs(power.rows(), power.bins(), 1);

  for_tiles(power.tiles(), [&](Index tile) {
    for (int k = 0; k < power.rows(); ++k) {
      const auto frame = [&](Index t) { return Cell::Map(power.at(k, tile, t)); };
      const auto mean_of = [&](const auto& term) {
        Cell sum = Cell::Zero();
        for (Index t = 0; t < power.columns(); ++t) sum += term(t);
        return Cell(sum / static_cast<float>(power.columns()));
      };
      const Cell mean = mean_of(frame) + 1e-20F;
      Cell floor = mean / 100;
      // At the best floor, c times the mean of P / (P + floor) is 1.
      for (int round = 0; round < 5; ++round) {
        const Cell share = mean_of([&](Index t) { return Cell(frame(t) / (frame(t) + floor)); });
        floor = (floor * (share * (weight - 1) / (1.0001F - share)).square()).max(mean * floors::silence).min(mean);
      }
      Cell::Map(logs.at(k, tile)) = floor.log() / -2;
    }
  });
  RealGrid gains(logs.rows(), logs.bins(), 1);
  constexpr Index reach = 3;
  for (int k = 0; k < logs.rows(); ++k) {
    for (Index bin = 0; bin < logs.bins(); ++bin) {
      float sum = 0;
      for (Index step = 1 - reach; step < reach; ++step) {
        sum +=
            static_cast<float>(reach - std::abs(step)) * logs.get(k, std::clamp<Index>(bin + step, 0, logs.bins() - 1));
      }
      gains.set(k, bin, 0, std::exp(sum / square(reach)));
    }
  }
  return gains;
}

}  // namespace unmix::student
