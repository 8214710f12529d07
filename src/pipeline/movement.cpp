#include "pipeline/movement.hpp"

#include <utility>

#include "bins/whitening.hpp"
#include "core/parallel.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/stft.hpp"

namespace unmix {
namespace {

constexpr Index most_windows = 512;
constexpr Index horizon = 64;  // Windows on either side of a moment.
constexpr double shortest_stay_seconds = 8;
constexpr Index most_movements = 24;
constexpr double least_change = 0.25;  // People who stay score under 0.1, and those who move about 1.

// The covariance of a second of audio in each bin up to 4 kHz, with loud frames counting little more than faint ones.
BinMatrices directions_at(const Recording& recording, const Diagnosis& diagnosis, const Stft& stft, Index first) {
  const int count = std::min(static_cast<int>(diagnosis.useful.size()), 6);
  const Audio audio = recording.excerpt(first, recording.rate());
  const Index frames = std::max<Index>(1, stft.frames_for(audio.frames()) - 3);
  Spectra spectra(count, std::min<Index>(256, stft.bins() - 1), frames);
  Fft fft(stft.size());
  for (int k = 0; k < count; ++k) {
    const int channel = diagnosis.useful[k * diagnosis.useful.size() / count];
    const auto scale = static_cast<float>(1 / diagnosis.channels[channel].rms);
    for (Index frame = 0; frame < frames; ++frame) {
      stft.load_frame(audio[channel], frame + 1, fft);
      fft.forward();
      for (Index bin = 0; bin < spectra.bins(); ++bin)
        spectra.set(k, bin, frame, bin < 8 ? 0 : fft.spectrum()[bin] * scale);
    }
  }
  for (Index bin = 0; bin < spectra.bins(); ++bin) {
    for (Index frame = 0; frame < frames; ++frame) {
      float power = 1e-8F;
      for (int k = 0; k < count; ++k) power += std::norm(spectra.get(k, bin, frame));
      const float gain = 1 / std::sqrt(std::sqrt(power));
      for (int k = 0; k < count; ++k) spectra.set(k, bin, frame, spectra.get(k, bin, frame) * gain);
    }
  }
  return covariance(spectra, spectra);
}

float trace_of(const BinMatrices& matrices, Index bin) {
  float trace = 1e-20F;
  for (int k = 0; k < matrices.rows(); ++k) trace += matrices.get(k, bin, k).real();
  return trace;
}

// How alike every two windows are in the way they differ from the mean, from -1 to 1.
Eigen::MatrixXf likeness_of(std::vector<BinMatrices> windows) {
  BinMatrices mean = windows[0];
  for (std::size_t i = 1; i < windows.size(); ++i) as_array(mean) += as_array(windows[i]);
  const BinMatrices whiten = principal_components(mean, mean.rows()).whiten;
  const BinMatrices whiten_adjoint = adjoint(whiten);
  Eigen::MatrixXf signatures(mean.values().size(), windows.size());
  parallel_for(signatures.cols(), [&](Index i) {
    const BinMatrices white = product(product(whiten, std::exchange(windows[i], {})), whiten_adjoint);
    BinMatrices shape = white;
    scale_rows(shape, [&](int /*row*/, Index bin) { return 1 / trace_of(white, bin); });
    for (Index bin = 0; bin < shape.bins(); ++bin) {
      const float diagonal = trace_of(shape, bin) / static_cast<float>(shape.rows());
      for (int k = 0; k < shape.rows(); ++k) shape.set(k, bin, k, shape.get(k, bin, k) - diagonal);
    }
    signatures.col(i) = as_array(shape) / (as_array(shape).matrix().norm() + 1e-3F);
  });
  Eigen::MatrixXf likeness = Eigen::MatrixXf::Zero(signatures.cols(), signatures.cols());
  parallel_for(signatures.cols(), [&](Index i) {
    // Neighbours are alike for holding the same word.
    for (Index j = std::max<Index>(0, i - 2 * horizon); j < i - 1; ++j) {
      likeness(i, j) = likeness(j, i) = signatures.col(i).dot(signatures.col(j));
    }
  });
  return likeness;
}

// How much better the windows on either side of a cut are matched on their own side than on the other: the lesser.
double change_at(const Eigen::MatrixXf& likeness, Index cut) {
  const Index before = std::min(cut, horizon);
  const Index after = std::min(likeness.cols() - cut, horizon);
  const auto best = [&](Index first, Index count, Index among, Index how_many) {
    return likeness.block(among, first, how_many, count).colwise().maxCoeff().mean();
  };
  return std::min(best(cut - before, before, cut - before, before) - best(cut - before, before, cut, after),
                  best(cut, after, cut, after) - best(cut, after, cut - before, before));
}

}  // namespace

Movements find_movements(const Recording& recording, const Diagnosis& diagnosis) {
  const Index count = std::min(most_windows, recording.frames() / recording.rate());
  if (recording.seconds() < 2 * shortest_stay_seconds) return {};
  const Index spacing = recording.frames() / count;
  const Stft stft = Stft::lasting(0.064, recording.rate(), 2);
  std::vector<BinMatrices> windows(count);
  parallel_for(count, [&](Index i) { windows[i] = directions_at(recording, diagnosis, stft, i * spacing); });
  const Eigen::MatrixXf likeness = likeness_of(std::move(windows));

  const Index stay = std::max(static_cast<Index>(shortest_stay_seconds), count / (most_movements + 1));
  Eigen::ArrayXd changes = Eigen::ArrayXd::Zero(count);
  for (Index cut = stay; cut <= count - stay; ++cut) changes[cut] = change_at(likeness, cut);
  Movements movements{{}, std::min<Index>(3 * spacing, 20 * Index{recording.rate()})};
  for (Index cut = 0; changes.maxCoeff(&cut) > least_change;) {
    movements.frames.push_back(cut * spacing);
    changes.segment(cut - stay + 1, 2 * stay - 1) = 0;
  }
  std::ranges::sort(movements.frames);
  return movements;
}

}  // namespace unmix
