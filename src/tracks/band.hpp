#pragma once

#include <Eigen/Core>

#include "conversation/framing.hpp"
#include "tracks/framing.hpp"
#include "tracks/track_set.hpp"

namespace unmix {

/// Some neighbouring tiles of the tracks' spectra.
struct Band {
  Band(int tracks, Index first, Index tiles, Index frames)
      : first_tile(first), heard(tracks, tiles * tile_bins, frames), trust(Eigen::ArrayXXf::Ones(frames, tracks)) {}

  Index frames() const { return heard.columns(); }
  /// Fills the frames from `column` on with those that lie wholly in `audio`.
  void analyse(AudioView audio, const Stft& stft, Index column);

  Index first_tile;
  Spectra heard;
  Eigen::ArrayXXf trust;  ///< Frames by tracks: 1 where something may be learned about its bleed, or else 0.
};

/// The samples of some frames, each track times its gain. Frame t starts at sample t times the hop.
Audio samples_of(Range range, const Recording& tracks, std::span<const float> gains, const Stft& stft);

}  // namespace unmix
