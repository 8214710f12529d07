#pragma once

#include "conversation/spatial_model.hpp"
#include "live/turn_tracker.hpp"
#include "post_filter/causal_post_filter.hpp"

namespace unmix {

/// A conversation's separation, a frame at a time: a multichannel Wiener filter for whoever the tracker hears.
class LivePlaces {
 public:
  /// The two talkers who are most active, in the order of their places.
  struct Overlap {
    std::array<Index, 2> places{};
    std::array<int, 2> outputs{};
    float share = 0;  ///< From 0, if one is alone, to 1.
  };

  LivePlaces(const Conversation& conversation, double hop_seconds);

  const std::vector<int>& channels() const { return channels_; }
  const std::vector<float>& gains() const { return gains_; }
  /// Where the caller puts the next frame of `channels()`, times `gains()`.
  Spectra& microphones() { return microphones_; }

  /// Fills in the outputs and their activity. It never allocates.
  Overlap separate(post_filter::SeparatedFrame& frame);
  void take_over(const LivePlaces& last) { tracker_.take_over(last.tracker_); }

 private:
  LivePlaces(const Conversation& conversation, const SpatialModel& model, double hop_seconds);
  Overlap overlap() const;

  std::vector<int> channels_;
  std::vector<float> gains_;
  std::vector<int> talkers_;
  TurnTracker tracker_;
  const BinMatrices whiten_, noise_, covariances_, precisions_, paths_;
  Spectra microphones_, white_, images_;
  RealGrid posteriors_, variances_;
  Eigen::ArrayXf priors_;
};

}  // namespace unmix
