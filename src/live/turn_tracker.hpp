#pragma once

#include <Eigen/Core>

#include "conversation/classes.hpp"

namespace unmix {

/// Who speaks now: the diarization's angular mixture, on one frame at a time and with no look ahead.
class TurnTracker {
 public:
  TurnTracker(const Conversation& conversation, double hop_seconds);

  /// Takes the next frame of the conversation's microphones. It never allocates.
  void hear(const Spectra& frame);
  /// Goes on from where the tracker of an earlier model was.
  void take_over(const TurnTracker& last);

  /// Each place's share of the recent onsets, of all that stand out from the noise. It is 0 where nobody speaks.
  const Eigen::ArrayXf& activity() const { return activity_; }
  /// Its share of this frame, by a mixture that has not yet ruled anyone out.
  const Eigen::ArrayXf& presence() const { return presence_; }

 private:
  void weigh_onsets(const Spectra& frame);

  Classes classes_;
  std::vector<int> talkers_;
  float hop_seconds_;
  RealGrid floor_, recent_, onsets_, likelihoods_, sums_;
  Spectra white_;
  Eigen::ArrayXf shares_, priors_, held_, activity_, presence_;
};

}  // namespace unmix
