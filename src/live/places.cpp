#include "live/places.hpp"

#include <numeric>

#include "kernels/bin_matrices.hpp"
#include "kernels/guided.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

constexpr float plainly_overlapping = 0.05F;  // The activity of the second talker.

SpatialModel short_model_of(const Conversation& conversation) {
  std::vector<const BinMatrices*> covariances;
  for (const Place& place : conversation.places) covariances.push_back(&place.short_covariance);
  return {covariances, 0};
}

BinMatrices of_all(const SpatialModel& model, BinMatrices SpatialModel::Source::*kind) {
  std::vector<int> all(model.sources.size());
  std::iota(all.begin(), all.end(), 0);
  return model.stacked(kind, all);
}

}  // namespace

LivePlaces::LivePlaces(const Conversation& conversation, double hop_seconds)
    : LivePlaces(conversation, short_model_of(conversation), hop_seconds) {}

LivePlaces::LivePlaces(const Conversation& conversation, const SpatialModel& model, double hop_seconds)
    : channels_(conversation.microphones),
      gains_(conversation.gains),
      tracker_(conversation, hop_seconds),
      whiten_(model.whiten),
      noise_(model.whitened(conversation.background.noise)),
      covariances_(of_all(model, &SpatialModel::Source::covariance)),
      precisions_(of_all(model, &SpatialModel::Source::precision)),
      paths_(of_all(model, &SpatialModel::Source::paths)),
      microphones_(static_cast<int>(channels_.size()), whiten_.bins(), 1),
      white_(whiten_.rows(), tile_bins, 1),
      images_(paths_.rows(), tile_bins, 1),
      posteriors_(paths_.rows(), tile_bins, 1),
      variances_(posteriors_),
      priors_(paths_.rows()) {
  for (const Place& place : conversation.places) talkers_.push_back(place.talker);
}

LivePlaces::Overlap LivePlaces::overlap() const {
  const Eigen::ArrayXf& activity = tracker_.activity();
  Index first = 0;
  activity.maxCoeff(&first);
  Index second = -1;
  for (Index n = 0; n < activity.size(); ++n) {
    if (talkers_[n] != talkers_[first] && (second < 0 || activity[n] > activity[second])) second = n;
  }
  if (second < 0) return {};
  const auto [earlier, later] = std::minmax(first, second);
  return {{earlier, later}, {talkers_[earlier], talkers_[later]}, smooth_step(activity[second] / plainly_overlapping)};
}

LivePlaces::Overlap LivePlaces::separate(post_filter::SeparatedFrame& frame) {
  tracker_.hear(microphones_);
  const Eigen::ArrayXf& activity = tracker_.activity();
  frame.activity = 0;
  frame.presence = 0;
  for (int n = 0; n < std::ssize(talkers_); ++n) {
    frame.activity[talkers_[n]] += activity[n];
    frame.presence[talkers_[n]] += tracker_.presence()[n];
    frame.outputs.col(talkers_[n]) = 0;
  }
  if ((activity == 0).all()) return {};
  priors_ = activity;
  for (Index tile = 0; tile < microphones_.tiles(); ++tile) {
    kernels::matrix_product(whiten_.tile(tile), microphones_.tile(tile), white_.tile(0));
    kernels::angular_posteriors(precisions_.tile(tile), white_.tile(0), priors_.data(), posteriors_.tile(0),
                                variances_.tile(0));
    // One who is barely heard must not be given much of any point.
    for (int n = 0; n < variances_.rows(); ++n) Cell::Map(variances_.at(n, 0)) *= std::min(1.0F, 5 * activity[n]);
    kernels::wiener_filter(covariances_.tile(tile), noise_.tile(tile), paths_.tile(tile), variances_.tile(0),
                           priors_.data(), white_.tile(0), images_.tile(0));
    const Index count = std::min(tile_bins, microphones_.bins() - tile * tile_bins);
    for (int n = 0; n < images_.rows(); ++n) {
      for (Index bin = 0; activity[n] > 0 && bin < count; ++bin)
        frame.outputs(tile * tile_bins + bin, talkers_[n]) += images_.get(n, bin);
    }
  }
  for (const int talker : talkers_) frame.alternatives.col(talker) = frame.outputs.col(talker);
  return overlap();
}

}  // namespace unmix
