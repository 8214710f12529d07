#pragma once

#include <Eigen/Core>
#include <vector>

#include "spectral/bin_algebra.hpp"
#include "unmix/audio.hpp"

/// The view of a sound from which the count and the verdict take their features.
namespace unmix {

/// Of a band's mean power: anything fainter is as good as silence.
inline constexpr float faint_power = 1e-3F;
/// The bands up to 1.3 kHz, where voices are strongest.
inline constexpr Index low_bands = 20;

/// 64 ms frames, 32 ms apart, up to 4 kHz. Silence fills in what a very short or narrow sound lacks.
Spectra low_spectra(AudioView audio);

RealGrid powers_of(const Spectra& spectra);

/// The sum of the rows, which is never quite zero.
Tile total_of(const RealGrid& powers, Index tile);

/// For each point, the share of its power that is no echo of earlier ones. The mean of `powers` is about 1.
Tile bin_onsets(const Tile& powers);

/// Frames by bands of about 60 Hz, from about 90 Hz to 4 kHz, or as far as a rate of `rate` goes.
Eigen::ArrayXXf band_powers(const Spectra& spectra, int row, int rate);

/// The band powers of several signals, in units of the mean of their sum.
struct Bands {
  Bands(const Spectra& spectra, int rate);

  /// The power of all but one signal.
  Eigen::ArrayXXf others(int signal) const { return (all - own[signal]).max(0); }

  std::vector<Eigen::ArrayXXf> own;
  Eigen::ArrayXXf all;
  Eigen::Array<float, 1, Eigen::Dynamic> units;
};

/// With a tail that halves from frame to frame.
Eigen::ArrayXXf with_echo(Eigen::ArrayXXf powers);

/// About the mean of the steady noise in one band.
float background(Eigen::ArrayXf powers);

/// Each column with zero mean and unit variance.
Eigen::ArrayXXf standardised(Eigen::ArrayXXf columns);

}  // namespace unmix
