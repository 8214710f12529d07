#pragma once

#include <optional>

#include "spectral/stft.hpp"
#include "walking/paths.hpp"

namespace unmix {

/// Each of some talkers alone, wherever they go.
class Walkers final : public Recording {
 public:
  static constexpr double frame_seconds = 0.256;

  struct Output {
    int path = 0;
    int channel = 0;  ///< Of the input: whose sound it has.
    float offset = 0;
    /// That channel's row in the array, and what takes that back to its level. Without one, the channel is masked.
    std::optional<std::pair<int, float>> row;
  };

  /// `array` has some channels of the borrowed `input`, centred and near unit power.
  Walkers(const Recording& input, Array array, Paths paths, std::vector<Output> outputs);
  /// Each talker at each of the array's first `microphones`.
  Walkers(const Array& array, Paths paths, int microphones);

  /// It is cheapest to read this many frames at a time. Nothing may be read before the start.
  static Index stretch(int rate);

  int channels() const override { return static_cast<int>(outputs_.size()); }
  Index frames() const override { return input_.frames(); }
  int rate() const override { return input_.rate(); }
  void read(Index first, MutableAudioView block) const override;

 private:
  Spectra analyse(Range range) const;
  std::vector<std::vector<Arrivals>> arrivals_in(Range range) const;

  const Recording& input_;
  Array array_;
  Stft stft_;
  Paths paths_;
  std::vector<Output> outputs_;
};

}  // namespace unmix
