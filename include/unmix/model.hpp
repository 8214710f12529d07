#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "unmix/options.hpp"
#include "unmix/recording.hpp"
#include "unmix/timeline.hpp"

namespace unmix {

/// What `learn` found: all that is needed to separate audio from the same microphones. It holds no times.
/// Immutable and cheap to copy.
class Model {
 public:
  struct Parts;
  explicit Model(Parts parts);
  const Parts& parts() const { return *parts_; }

  int rate() const;
  int channels() const;
  int sources() const;
  /// 1, or `channels()` if the reference was `all`. Source k has the outputs from `k * channels_per_source()` on.
  int channels_per_source() const;
  /// Whether the sources are followed by what they leave unexplained, on as many channels as a source has.
  bool has_residual() const;

  /// The versioned format of docs/model-format.md.
  std::string to_bytes() const;
  /// Throws `Error` unless the bytes are a whole, valid model.
  static Model from_bytes(std::string_view bytes);

 private:
  std::shared_ptr<const Parts> parts_;
};

/// Which of the model's sources sound when in `recording`, and from where. Of the options, only `threads` and
/// `progress` count. Throws `Error` if the rate or channels are not the model's, or a channel that it needs is not
/// finite.
Timeline find_timeline(const Model& model, const Recording& recording, const Options& options = {});

/// Finds the timeline, and separates `recording` block by block, in bounded memory. The outputs are as long as the
/// input, and undelayed.
void apply(const Model& model, const Recording& recording, const BlockSink& sink, const Options& options = {});

/// The same, in memory.
Audio apply(const Model& model, AudioView audio, const Options& options = {});

}  // namespace unmix
