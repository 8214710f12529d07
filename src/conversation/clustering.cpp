#include "conversation/clustering.hpp"

#include <algorithm>
#include <utility>

#include "core/parallel.hpp"

namespace unmix {
namespace {

constexpr Index window_blocks = 32;  // The noise is taken to be steady for so long.
constexpr Index chapter_windows = 5;
constexpr float surely_one_place = 0.7F;
constexpr Index fewest_blocks = 3;
constexpr std::size_t most_clusters = 96;

// To make up for more scatter than this would make noise resemble everything.
constexpr float least_coherence = 0.3F;

// Average linkage. A block's scatter is unknown, so its cosines are measured against its second best.
std::vector<std::vector<Index>> group_blocks(const Eigen::MatrixXf& signatures) {
  const Index count = signatures.cols();
  Eigen::MatrixXf alike(count, count);
  parallel_ranges(count, 32, [&](Index first, Index end) {
    alike.block(first, first, count - first, end - first).noalias() =
        signatures.rightCols(count - first).transpose() * signatures.middleCols(first, end - first);
  });
  alike = alike.selfadjointView<Eigen::Lower>();
  alike.diagonal().setZero();
  Eigen::VectorXf scale(count);
  std::vector<std::vector<Index>> groups(count);
  for (Index i = 0; i < count; ++i) {
    Eigen::VectorXf row = alike.col(i);
    const auto second = row.begin() + std::min<Index>(1, count - 1);
    std::nth_element(row.begin(), second, row.end(), std::greater());
    scale[i] = 1 / std::sqrt(std::max(*second, least_coherence));
    groups[i] = {i};
  }
  alike = scale.asDiagonal() * alike * scale.asDiagonal();
  for (Index a = 0, b = 0; alike.maxCoeff(&a, &b) > 0.55F;) {
    const float share = static_cast<float>(groups[a].size()) / static_cast<float>(groups[a].size() + groups[b].size());
    const Eigen::VectorXf joined = share * alike.col(a) + (1 - share) * alike.col(b);
    alike.col(a) = joined;
    alike.row(a) = joined;
    alike.col(b).setZero();
    alike.row(b).setZero();
    alike(a, a) = 0;
    groups[a].insert(groups[a].end(), groups[b].begin(), groups[b].end());
    groups[b].clear();
  }
  std::erase_if(groups, [](const auto& group) { return std::ssize(group) < fewest_blocks; });
  return groups;
}

// `link` is how alike they are, or 1 if that is no reason for doubt.
void absorb(const Cluster& other, double link, Cluster& kept) {
  constexpr std::size_t large = 10;
  // A much vaguer cluster is the place's echo, or the place amid noise, and would only blur it.
  if (other.coherence() < least_coherence && other.coherence() < 0.6 * kept.coherence()) return;
  kept.weakest_link = std::min({kept.weakest_link, other.weakest_link, other.blocks.size() >= large ? link : 1});
  kept.sum += other.sum;
  const auto middle = kept.blocks.insert(kept.blocks.end(), other.blocks.begin(), other.blocks.end());
  std::ranges::inplace_merge(kept.blocks, middle);
}

Eigen::MatrixXf scan_chapter(const SignatureScanner& scanner, Index first, Index blocks) {
  Eigen::MatrixXf signatures(scanner.size(), blocks);
  parallel_ranges(blocks, ceil_div(blocks, ceil_div(blocks, window_blocks)), [&](Index begin, Index end) {
    signatures.middleCols(begin, end - begin) =
        scanner.scan({(first + begin) * block_frames, (end - begin) * block_frames});
  });
  return signatures;
}

}  // namespace

std::vector<Range> Cluster::runs() const {
  std::vector<Range> found;
  for (const Index block : blocks) {
    if (found.empty() || (block - 1) * block_frames > found.back().end()) found.push_back({block * block_frames, 0});
    found.back().count = (block + 1) * block_frames - found.back().first;
  }
  return found;
}

Index Cluster::longest_run() const { return std::ranges::max(runs(), {}, &Range::count).count; }

// From the products of different blocks alone.
double Cluster::coherence() const {
  const auto count = static_cast<double>(blocks.size());
  return (sum.squaredNorm() - count) / (count * (count - 1));
}

double likeness(const Cluster& a, const Cluster& b) {
  constexpr double most_by_voice = 0.12;
  const auto length = [](const Cluster& one) {
    return static_cast<double>(one.blocks.size()) * std::sqrt(std::max<double>(one.coherence(), least_coherence));
  };
  return a.sum.dot(b.sum) / (length(a) * length(b)) +
         most_by_voice * std::tanh(log_odds_of_same_voice(a.voice, b.voice) / 6);
}

void join_alike(std::vector<Cluster>& clusters, double least) {
  const Index count = std::ssize(clusters);
  if (count < 2) return;
  Eigen::MatrixXd alike = Eigen::MatrixXd::Constant(count, count, -9);
  const auto measure = [&](Index a, Index end) {
    for (Index b = 0; b < end; ++b) {
      if (b != a && !clusters[b].blocks.empty()) alike(a, b) = alike(b, a) = likeness(clusters[a], clusters[b]);
    }
  };
  for (Index a = 0; a < count; ++a) measure(a, a);
  for (Index a = 0, b = 0; alike.maxCoeff(&a, &b) > least;) {
    if (clusters[a].blocks.size() < clusters[b].blocks.size()) std::swap(a, b);
    Cluster& kept = clusters[a];
    const Cluster other = std::exchange(clusters[b], {});
    // What resembles two places is their overlap, and no third person.
    const double link = std::exchange(alike(a, b), -9);
    absorb(other, alike.col(b).maxCoeff() > link / 2 ? 1 : link, kept);
    alike.col(b).setConstant(-9);
    alike.row(b).setConstant(-9);
    measure(a, count);
  }
  std::erase_if(clusters, [](const Cluster& cluster) { return cluster.blocks.empty(); });
}

std::vector<Cluster> scan_for_places(const Array& array, const BinMatrices& room, const Progress& progress) {
  const SignatureScanner scanner(array, room);
  const Index blocks = array.frames() / block_frames;
  const Index chapters = ceil_div(blocks, chapter_windows * window_blocks);
  std::vector<Cluster> clusters;
  for (Index chapter = 0; chapter < chapters; ++chapter) {
    if (progress) progress("listening", static_cast<double>(chapter) / static_cast<double>(chapters));
    const Index first = blocks * chapter / chapters;
    const Eigen::MatrixXf signatures = scan_chapter(scanner, first, blocks * (chapter + 1) / chapters - first);
    for (std::vector<Index>& group : group_blocks(signatures)) {
      Cluster& cluster = clusters.emplace_back(Cluster{Eigen::VectorXf::Zero(scanner.size()), {}});
      std::ranges::sort(group);
      for (const Index block : group) {
        cluster.sum += signatures.col(block);
        cluster.blocks.push_back(first + block);
      }
    }
    join_alike(clusters, surely_one_place);
    std::ranges::stable_sort(clusters, std::greater(), &Cluster::longest_run);
    clusters.resize(std::min(clusters.size(), most_clusters));
  }
  return clusters;
}

}  // namespace unmix
