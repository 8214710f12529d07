#pragma once

#include <vector>

#include "core/range.hpp"
#include "post_filter/features.hpp"
#include "post_filter/network.hpp"

namespace unmix::post_filter {

/// Which outputs there are. Source k has those from `k * width` on.
struct Outputs {
  std::vector<int> residuals;  ///< For each output, which residual is that of its microphone.
  int width = 1;
  int guide = 0;  ///< Which of a source's outputs the network looks at. All get its gains, and so keep their image.
  Origin origin;

  int count() const { return static_cast<int>(residuals.size()); }
  int sources() const { return count() / width; }
};

/// The spectra of some separated audio. It borrows its arguments.
class Stretch {
 public:
  /// `audio` has the outputs, and then their residuals: each microphone less all of its outputs. Frame t is its hops t
  /// and t + 1, and the frames are whole blocks.
  Stretch(AudioView audio, const Outputs& outputs, const Stft& stft);

  /// The blocks in which a source is not digital silence. Each run is filtered as if it were a recording of its own.
  const std::vector<Range>& runs_of(int source) const { return runs_[guide_of(source)]; }
  Features features(int source, Range run) const;

  /// The sum of an output's three parts in `frames`, each times its plane of `changes`, whose columns start at the
  /// frame `changes_first`. The result starts with the first of `frames`.
  Audio change_in(int output, const PartGains& changes, Index changes_first, Range frames) const;

 private:
  using Spectrum = Eigen::Array<float, 2 * bin_count, 1>;

  int guide_of(int source) const { return source * outputs_.width + outputs_.guide; }
  int residual_of(int output) const { return outputs_.count() + outputs_.residuals[output]; }
  // Those that share an output's microphone.
  std::vector<int> siblings_of(int output) const;
  Spectrum sum_of(const std::vector<int>& channels, Index frame) const;

  AudioView audio_;
  const Outputs& outputs_;
  const Stft& stft_;
  // For each channel:
  std::vector<std::vector<Range>> runs_;
  std::vector<LowSpectra> spectra_;  // Only in its runs.
  std::vector<Plane> powers_;
  std::vector<std::vector<bool>> sounding_;  // By block.
};

}  // namespace unmix::post_filter
