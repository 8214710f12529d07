#include "live/turn_tracker.hpp"

#include "kernels/bin_matrices.hpp"
#include "kernels/guided.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

constexpr float recent_seconds = 0.064F;
constexpr float hold_seconds = 0.2F;
// Of the earlier frames in the mixture's weights. More would shut out someone who joins in.
constexpr float weight_of_past = 0.15F;
constexpr float least_activity = 0.006F;

Eigen::Map<Cell> cell_of(RealGrid& field, Index tile, int row = 0) { return Cell::Map(field.at(row, tile)); }

}  // namespace

TurnTracker::TurnTracker(const Conversation& conversation, double hop_seconds)
    : classes_(conversation, 0),
      hop_seconds_(static_cast<float>(hop_seconds)),
      floor_(1, classes_.whiten.bins(), 1, 1e-12F),
      recent_(floor_),
      onsets_(floor_),
      likelihoods_(classes_.count(), floor_.bins(), 1),
      sums_(classes_.count(), tile_bins, 1),
      white_(classes_.whiten.rows(), tile_bins, 1),
      shares_(classes_.count()),
      priors_(classes_.count()),
      held_(Eigen::ArrayXf::Zero(classes_.count())),
      activity_(Eigen::ArrayXf::Zero(std::ssize(conversation.places))),
      presence_(activity_) {
  for (const Place& place : conversation.places) talkers_.push_back(place.talker);
  for (Index tile = 0; tile < floor_.tiles(); ++tile) {
    for (int m = 0; m < conversation.background.noise.rows(); ++m)
      cell_of(floor_, tile) += Cell::Map(conversation.background.noise.at(m, tile, m));
  }
}

void TurnTracker::take_over(const TurnTracker& last) {
  std::ranges::copy(last.recent_.values(), recent_.values().begin());
  for (Index k = 0; k < activity_.size(); ++k) {
    for (Index j = 0; j < last.activity_.size(); ++j) held_[k] += talkers_[k] == last.talkers_[j] ? last.held_[j] : 0;
  }
}

// The points that are well above the noise and do not decay. Faint ones count for less.
void TurnTracker::weigh_onsets(const Spectra& frame) {
  const float step = std::min(1.0F, hop_seconds_ / recent_seconds);
  for (Index tile = 0; tile < onsets_.tiles(); ++tile) {
    Cell power = Cell::Constant(1e-12F);
    for (int m = 0; m < frame.rows(); ++m) power += tile_of(frame, m, tile).square().rowwise().sum();
    const auto floor = cell_of(floor_, tile);
    auto recent = cell_of(recent_, tile);
    recent += step * (power - recent);
    const Cell is_onset = ((power - 3 * floor).min(power - 0.8F * recent) * 1e30F).max(0).min(1);
    cell_of(onsets_, tile) = is_onset * weight_of_tile(tile) * power / (power + 10 * floor);
  }
  cell_of(onsets_, 0).head<4>() = 0;
}

void TurnTracker::hear(const Spectra& frame) {
  weigh_onsets(frame);
  priors_ = 1;
  for (Index tile = 0; tile < onsets_.tiles(); ++tile) {
    kernels::matrix_product(std::as_const(classes_.whiten).tile(tile), frame.tile(tile), white_.tile(0));
    kernels::angular_posteriors(std::as_const(classes_.precisions).tile(tile), white_.tile(0), priors_.data(),
                                likelihoods_.tile(tile), sums_.tile(0));
  }
  shares_ = 0.02F;
  for (int round = 0; round < 4; ++round) {
    priors_ = shares_ + weight_of_past * held_ + 1e-4F;
    priors_ /= priors_.sum();
    priors_ = priors_ * priors_.sqrt() + 1e-3F;
    as_array(sums_) = 0;
    for (Index tile = 0; tile < onsets_.tiles(); ++tile)
      kernels::add_posteriors(likelihoods_.tile(tile), priors_.data(), onsets_.at(0, tile), sums_.tile(0));
    for (int k = 0; k < classes_.count(); ++k)
      shares_[k] = cell_of(sums_, 0, k).sum() / static_cast<float>(onsets_.bins());
    if (round == 1) presence_ = shares_.head(presence_.size()) / (shares_.sum() + 0.02F);
  }
  // It rises at once, and falls as slowly as an echo.
  held_ = (held_ + (shares_ - held_) * std::min(1.0F, hop_seconds_ / hold_seconds)).max(0.4F * shares_).max(1e-9F);
  const auto places = held_.head(activity_.size());
  activity_ = places / (places.sum() + 0.2F * held_.tail(held_.size() - places.size()).sum() + 1e-3F);
  activity_ = (activity_ > least_activity).select(activity_, 0);
}

}  // namespace unmix
