#pragma once

/// What keeps every division finite. All are powers relative to the signal, which is whitened first.
namespace unmix::floors {

/// Under the audio that filters are learned on.
inline constexpr double noise = 1e-6;
/// The same for live filters, which are shorter and meet more that they have not heard.
inline constexpr double live_noise = 1e-5;
/// Under a modelled variance.
inline constexpr float variance = 1e-6F;
/// Under a factor of a low-rank model, so that it can grow again and never becomes denormal.
inline constexpr float factor = 1e-9F;
/// Under the weakest direction of a bin, relative to its strongest: about the rounding error of a covariance.
inline constexpr float direction = 1e-6F;
/// Under what counts as silence in a source, relative to its mean in that bin.
inline constexpr float silence = 1e-4F;
/// Under an empty bin, relative to the mean of all bins.
inline constexpr float bin = 1e-9F;

}  // namespace unmix::floors
