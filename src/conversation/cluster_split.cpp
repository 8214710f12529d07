#include "conversation/cluster_split.hpp"

#include <algorithm>

#include "conversation/covariances.hpp"
#include "core/parallel.hpp"

namespace unmix {
namespace {

constexpr Index shortest_half = 8;  // 3 s. Fewer are mostly where someone else joins in.
constexpr double hardly_different = 0.9;

struct Sample {
  std::vector<Index> blocks;
  Eigen::MatrixXf signatures;
};

// The cluster's blocks among these pieces.
Sample scan_blocks(const SignatureScanner& scanner, const Cluster& cluster, std::vector<Range> pieces) {
  std::vector<Eigen::MatrixXf> scans(pieces.size());
  parallel_for(std::ssize(pieces), [&](Index i) {
    const Index first = pieces[i].first / block_frames * block_frames;
    pieces[i] = {first, pieces[i].end() / block_frames * block_frames - first};
    scans[i] = scanner.scan(pieces[i]);
  });
  Sample sample;
  std::vector<const float*> columns;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    for (Index k = 0; k < scans[i].cols(); ++k) {
      const Index block = pieces[i].first / block_frames + k;
      if (!std::ranges::binary_search(cluster.blocks, block) || scans[i].col(k).isZero()) continue;
      sample.blocks.push_back(block);
      columns.push_back(scans[i].col(k).data());
    }
  }
  sample.signatures.resize(scanner.size(), std::ssize(columns));
  for (Index k = 0; k < sample.signatures.cols(); ++k)
    sample.signatures.col(k) = Eigen::VectorXf::Map(columns[k], scanner.size());
  return sample;
}

// Each block's score along the direction in which the signatures differ most. It rests on the products of different
// blocks alone, in which their scatter cancels.
Eigen::VectorXd scores_of(const Sample& sample) {
  const Index count = std::ssize(sample.blocks);
  // A block that is amid noise has less of the place's signature, which is no difference of place.
  const Eigen::VectorXf mean = sample.signatures.rowwise().sum().normalized();
  const Eigen::MatrixXf rest = sample.signatures - mean * (mean.transpose() * sample.signatures);
  Eigen::MatrixXd products = (rest.transpose() * rest).cast<double>();
  products.diagonal().setZero();
  // A talker holds the floor for some blocks on end.
  const Eigen::MatrixXd smoothing = Eigen::MatrixXd::NullaryExpr(count, count, [&](Index a, Index b) {
    return std::max(0.0, 1 - 0.4 * static_cast<double>(std::abs(sample.blocks[a] - sample.blocks[b])));
  });
  Index start = 0;
  products.colwise().squaredNorm().maxCoeff(&start);
  Eigen::VectorXd scores = products.col(start);
  for (int round = 0; round < 30; ++round) {
    scores = smoothing.lazyProduct(scores).eval();
    scores = products.lazyProduct((scores.array() - scores.mean()).matrix()).normalized().eval();
  }
  return smoothing.lazyProduct(scores).cwiseQuotient(smoothing.rowwise().sum());
}

}  // namespace

std::optional<ClusterSplit> split_cluster(const Array& array, const SignatureScanner& scanner, const Cluster& cluster) {
  if (std::ssize(cluster.blocks) < 2 * shortest_half) return {};
  const Sample sample = scan_blocks(scanner, cluster, sample_of(cluster.runs(), 60));
  const Index count = std::ssize(sample.blocks);
  if (count < 2 * shortest_half) return {};
  const Eigen::ArrayXd scores = scores_of(sample);

  // Two means.
  Eigen::ArrayXd sorted = scores;
  std::sort(sorted.begin(), sorted.end());
  double low = 0;
  double high = 0;
  double between = 0;
  for (Index cut = shortest_half; cut <= count - shortest_half; ++cut) {
    const double below = sorted.head(cut).mean();
    const double above = sorted.tail(count - cut).mean();
    const double variance =
        static_cast<double>(cut * (count - cut)) * square((above - below) / static_cast<double>(count));
    if (variance > between) std::tie(between, low, high) = std::tie(variance, below, above);
  }
  if (between == 0) return {};

  const Cluster empty{Eigen::VectorXf::Zero(scanner.size()), {}};
  const double within = (scores - scores.mean()).square().mean() - between;
  ClusterSplit halves{empty, empty, std::log(square(high - low) / std::max(within, 1e-3 * between)) / 2};
  for (Index k = 0; k < count; ++k) {
    const double place = (scores[k] - low) / (high - low);
    if (std::abs(place - 0.5) < 0.2) continue;  // Both may speak in it.
    Cluster& half = place < 0.5 ? halves.first : halves.second;
    half.sum += sample.signatures.col(k);
    half.blocks.push_back(sample.blocks[k]);
  }
  for (Cluster* half : {&halves.first, &halves.second}) {
    if (std::ssize(half->blocks) < shortest_half || half->longest_run() < 3 * block_frames) return {};
  }
  halves.likeness = likeness(halves.first, halves.second);
  if (halves.likeness > hardly_different) return {};
  for (Cluster* half : {&halves.first, &halves.second})
    half->voice = voiceprint_of(sampled_audio(array, half->runs(), 20).channel(0));
  halves.same_voice = log_odds_of_same_voice(halves.first.voice, halves.second.voice);
  return halves;
}

void share_out(const SignatureScanner& scanner, const Cluster& cluster, ClusterSplit& halves) {
  const Eigen::VectorXf towards_second = halves.second.sum.normalized() - halves.first.sum.normalized();
  std::vector<Index> dealt;
  std::ranges::merge(halves.first.blocks, halves.second.blocks, std::back_inserter(dealt));
  for (const Range& piece : sample_of(cluster.runs(), 1e9)) {
    const Sample sample = scan_blocks(scanner, cluster, {piece});
    for (Index k = 0; k < sample.signatures.cols(); ++k) {
      if (std::ranges::binary_search(dealt, sample.blocks[k])) continue;
      Cluster& half = sample.signatures.col(k).dot(towards_second) > 0 ? halves.second : halves.first;
      half.sum += sample.signatures.col(k);
      half.blocks.push_back(sample.blocks[k]);
    }
  }
  std::ranges::sort(halves.first.blocks);
  std::ranges::sort(halves.second.blocks);
}

}  // namespace unmix
