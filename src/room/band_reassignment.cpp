#include "room/band_reassignment.hpp"

#include "room/reassignment_features.hpp"
#include "room/reassignment_weights.hpp"

namespace unmix {
namespace {

// In less, envelopes correlate by chance.
constexpr double least_seconds = 2;

// A network with one small hidden layer weighs the features. It returns a log likelihood for each column.
Eigen::ArrayXf weigh(const Eigen::MatrixXf& features) {
  using namespace reassignment_weights;
  using Layer = Eigen::Matrix<float, units, feature_count, Eigen::RowMajor>;
  using Input = Eigen::Vector<float, feature_count>;
  using Units = Eigen::Vector<float, units>;
  return Eigen::ArrayXf::NullaryExpr(features.cols(), [&](Index column) {
    const Input found = features.col(column);
    const Units active = (Layer::Map(hidden.data()).lazyProduct(found) + Units::Map(biases.data())).cwiseMax(0);
    return Units::Map(output.data()).dot(active) + Input::Map(direct.data()).dot(found);
  });
}

}  // namespace

std::vector<RealGrid> owned_shares(AudioView images) {
  const int count = images.channels();
  const Stft stft = reassignment_frames(images.rate());
  std::vector<RealGrid> shares(count, RealGrid(count, stft.bins(), 1, 0));
  for (int k = 0; k < count; ++k) std::fill_n(shares[k].at(k, 0), shares[k].row_stride(), 1.0F);
  if (count == 1 || images.seconds() < least_seconds) return shares;

  const Eigen::ArrayXf scores = weigh(reassignment_features(stft.analyse(images)));
  for (Index part = 0; part < scores.size() / count; ++part) {
    const auto owners = scores.segment(part * count, count);
    const Eigen::ArrayXf odds = (owners - owners.maxCoeff()).exp();
    for (int k = 0; k < count; ++k)
      shares[k].set(static_cast<int>(part % count), part / count, 0, odds[k] / odds.sum());
  }
  return shares;
}

}  // namespace unmix
