#include "walking/delay_measurements.hpp"

#include "core/parallel.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

constexpr Index chunk_frames = 320;
constexpr Index correlation_size = 1024;
constexpr int lag_reach = 32;  // Lags to either side: 2 ms, or 68 cm.

// One frame's cross-correlation of each pair of microphones, with every onset counting alike (GCC-PHAT).
class Correlations {
 public:
  explicit Correlations(int size) : size_(size), values_(4 * lag_reach + 5, size * size), fft_(correlation_size) {}

  void take(const Spectra& phases, Index frame) {
    for (int j = 1; j < size_; ++j) {
      for (int i = 0; i < j; ++i) {
        auto cross = Eigen::Array2Xf::Map(reinterpret_cast<float*>(fft_.spectrum()), 2, fft_.bins());
        cross.rightCols(fft_.bins() - phases.bins()) = 0;
        for (Index tile = 0; tile < phases.tiles(); ++tile) {
          const float* a = phases.at(j, tile, frame);
          const float* b = phases.at(i, tile, frame);
          for (Index k = 0; k < tile_bins; ++k) {
            cross(0, tile * tile_bins + k) = a[k] * b[k] + a[k + tile_bins] * b[k + tile_bins];
            cross(1, tile * tile_bins + k) = a[k + tile_bins] * b[k] - a[k] * b[k + tile_bins];
          }
        }
        fft_.inverse();
        const auto lags = Eigen::ArrayXf::Map(fft_.samples(), correlation_size);
        values_.col(j * size_ + i) << lags.tail(zero), lags.head(zero + 1);
        values_.col(i * size_ + j) = values_.col(j * size_ + i).reverse();
      }
    }
  }

  // The lags that the pairs agree on most. Microphones are placed one by one, and then each once more.
  Eigen::ArrayXi best_lags() const {
    Eigen::ArrayXi lags = Eigen::ArrayXi::Zero(size_);
    for (int step = 1; step < 2 * size_; ++step) {
      const int m = step % size_;
      Eigen::Array<float, 2 * lag_reach + 1, 1> sum = decltype(sum)::Zero();
      for (int i = 0; i < std::min(step, size_); ++i) {
        if (i != m) sum += values_.col(m * size_ + i).segment<2 * lag_reach + 1>(zero - lag_reach - lags[i]);
      }
      sum.maxCoeff(&lags[m]);
      lags[m] -= lag_reach;
    }
    return lags;
  }

  // The height of a pair's peak near `lag`, and its place between the lags.
  std::pair<float, float> peak(int j, int i, int lag) const {
    const float* at = &values_(zero + lag, j * size_ + i);
    const float bend = std::max(2 * at[0] - at[-1] - at[1], 1e-9F);
    return {at[0], static_cast<float>(lag) + std::clamp((at[1] - at[-1]) / (2 * bend), -1.0F, 1.0F)};
  }

 private:
  static constexpr int zero = 2 * lag_reach + 2;
  int size_;
  Eigen::ArrayXXf values_;
  Fft fft_;
};

std::vector<DelayMeasurement> measure_delays_in(const Array& array, Range range) {
  constexpr float least_strength = 3.5F;
  Observation heard(array, range, array.framing.speech_bins());
  const RealGrid onsets = heard.without_faults(heard.onsets());
  Eigen::ArrayXf points = Eigen::ArrayXf::Ones(range.count);
  for (Index tile = 0; tile < onsets.tiles(); ++tile) {
    const auto marks = tile_of(onsets, 0, tile);
    points += marks.colwise().sum().transpose();
    for (int m = 0; m < array.size(); ++m) {
      auto parts = tile_of(heard.spectra, m, tile);
      for (Index t = 0; t < range.count; ++t) {
        auto point = parts.middleCols<2>(2 * t);
        point.colwise() *= Cell(marks.col(t) * (point.col(0).square() + point.col(1).square() + 1e-20F).rsqrt());
      }
    }
  }
  const auto lag_microseconds = 1e6F * static_cast<float>(array.framing.short_frames().size()) /
                                static_cast<float>(array.audio->rate()) / correlation_size;
  const auto size = static_cast<float>(array.size());
  Correlations correlations(array.size());
  std::vector<DelayMeasurement> measurements;
  for (Index t = 0; t < range.count; ++t) {
    if (points[t] < 2 * square(least_strength)) continue;
    correlations.take(heard.spectra, t);
    const Eigen::ArrayXi lags = correlations.best_lags();
    DelayMeasurement measurement{range.first + t};
    for (int j = 1; j < array.size(); ++j) {
      for (int i = 0; i < j; ++i) {
        const auto [height, lag] = correlations.peak(j, i, lags[j] - lags[i]);
        measurement.strength += height / std::sqrt(2 * points[t]) / (size * (size - 1) / 2);
        measurement.arrivals[j] += lag * lag_microseconds / size;
        measurement.arrivals[i] -= lag * lag_microseconds / size;
      }
    }
    if (measurement.strength > least_strength) measurements.push_back(measurement);
  }
  return measurements;
}

}  // namespace

DelayMeasurements measure_delays(const Array& array, double most_seconds) {
  const Index chunks = ceil_div(array.frames(), chunk_frames);
  const double share = std::min(1.0, most_seconds / array.audio->seconds());
  std::vector<std::vector<DelayMeasurement>> found(
      static_cast<std::size_t>(std::ceil(share * static_cast<double>(chunks))));
  parallel_for(std::ssize(found), [&](Index i) {
    const Index chunk = i * chunks / std::ssize(found);
    const Index first = array.frames() * chunk / chunks;
    found[i] = measure_delays_in(array, {first, array.frames() * (chunk + 1) / chunks - first});
  });
  DelayMeasurements measurements{array.size(), {}};
  for (const auto& some : found) measurements.all.insert(measurements.all.end(), some.begin(), some.end());
  return measurements;
}

}  // namespace unmix
