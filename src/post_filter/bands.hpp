#pragma once

#include <Eigen/Core>
#include <array>

#include "spectral/stft.hpp"

/// The post-filter's grid: frames of about 64 ms that overlap by half, and bands of one bin up to 1.5 kHz that then
/// widen to 250 Hz. The last band, near 8 kHz, also stands for all that is above it.
namespace unmix::post_filter {

inline constexpr Index band_count = 192;
inline constexpr Index bin_count = 512;

struct BandRun {
  Index bands;
  Index width;  ///< In bins.
};
inline constexpr std::array<BandRun, 5> band_runs{{{96, 1}, {48, 2}, {32, 4}, {8, 8}, {8, 16}}};

/// Under 55 Hz a room's rumble cannot be told from a bass note, and no voice is there to be uncovered.
inline constexpr Index untouched_bands = 4;
/// Up to 4 kHz, which every rate but the lowest has.
inline constexpr Index first_voiced_band = 8;
inline constexpr Index voiced_bands = 152;

/// A value for each band.
using Bands = Eigen::Array<float, band_count, 1>;
/// Bands by frames.
using Plane = Eigen::ArrayXXf;

inline Stft frames_at(int rate) { return Stft::of_seconds(0.064, rate, 2); }

/// The lowest `bin_count` bins of some frames, with the real parts above the imaginary ones.
using LowSpectra = Eigen::ArrayXXf;

/// In bins.
Bands band_widths();
/// Of each band's top, scaled to lie near -1 to 1.
Bands log_frequencies();

/// Adds up the bins of each band.
void sum_bands(const float* bins, float* bands);
/// Gives each bin the value of its band.
void spread_bands(const float* bands, float* bins);

}  // namespace unmix::post_filter
