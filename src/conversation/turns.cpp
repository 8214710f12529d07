#include "conversation/turns.hpp"

namespace unmix {
namespace {

using Eigen::ArrayXXf;

constexpr float speech = 0.05F;  // A frame in which the classes have this much together holds more than noise.
constexpr Index longest_pause = 20;
constexpr Index shortest_turn = 7;

ArrayXXf moving_mean(const ArrayXXf& values, Index reach) {
  ArrayXXf mean(values.rows(), values.cols());
  for (Index t = 0; t < values.cols(); ++t) {
    const Index first = std::max<Index>(0, t - reach);
    mean.col(t) = values.middleCols(first, std::min(values.cols(), t + reach + 1) - first).rowwise().mean();
  }
  return mean;
}

float median(std::vector<float> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// While the place of a column has the floor, the usual share of the place of a row against its own. Overlap is the
// exception, so this is what goes astray: echo, and the sound of a head that has turned.
Eigen::MatrixXf leakage_among(const ArrayXXf& heard, double& crosstalk) {
  const Index places = heard.rows();
  std::vector<std::vector<float>> ratios(places * places);
  std::vector<float> others;
  for (Index t = 0, strongest = 0; t < heard.cols(); t += 2) {
    const float most = heard.col(t).maxCoeff(&strongest);
    if (most < speech) continue;
    others.push_back(heard.col(t).sum() / most - 1);
    for (Index k = 0; k < places; ++k) ratios[strongest * places + k].push_back(heard(k, t) / most);
  }
  crosstalk = median(std::move(others));
  return Eigen::MatrixXf::NullaryExpr(places, places,
                                      [&](Index k, Index j) { return k == j ? 0 : median(ratios[j * places + k]); });
}

// Each place's usual share while it does not have the floor, which a crowd in the background raises.
Eigen::ArrayXf idle_shares(const ArrayXXf& heard) {
  const Eigen::ArrayXf floor = heard.colwise().maxCoeff().max(speech);
  return Eigen::ArrayXf::NullaryExpr(heard.rows(), [&](Index k) {
    std::vector<float> idle;
    for (Index t = 0; t < heard.cols(); t += 2) {
      if (heard(k, t) < floor[t]) idle.push_back(heard(k, t));
    }
    return median(std::move(idle));
  });
}

// A turn goes on through short pauses while the evidence is over 1, and must somewhere be over `convincing`.
Flags turns_where(const ArrayXXf& evidence, float convincing) {
  Flags flags = evidence > 1;
  for (Index row = 0; row < flags.rows(); ++row) {
    const std::vector<FrameRange> runs = runs_of(flags, row);
    for (std::size_t i = 1; i < runs.size(); ++i) {
      const Index pause = runs[i].first - runs[i - 1].end();
      if (pause <= longest_pause) flags.row(row).segment(runs[i - 1].end(), pause) = true;
    }
    for (const FrameRange& run : runs_of(flags, row)) {
      if (run.count < shortest_turn || evidence.row(row).segment(run.first, run.count).maxCoeff() < convincing)
        flags.row(row).segment(run.first, run.count) = false;
    }
  }
  return flags;
}

}  // namespace

std::vector<FrameRange> runs_of(const Flags& flags, Index row) {
  std::vector<FrameRange> runs;
  for (Index t = 0; t < flags.cols(); ++t) {
    if (!flags(row, t)) continue;
    if (runs.empty() || runs.back().end() < t) runs.push_back({t, 0});
    ++runs.back().count;
  }
  return runs;
}

Turns find_turns(const ArrayXXf& shares, Index places, int microphones) {
  // A missed word costs more than an idle output, so the bar is low unless the recording shows that much goes astray.
  constexpr float against_strongest = 0.008F;
  constexpr float against_leakage = 3;
  constexpr float against_idle = 8;
  constexpr float convincing = 6;
  const float audible = 0.006F / static_cast<float>(std::min(microphones, 4));
  const ArrayXXf smooth = moving_mean(shares, 3);
  const ArrayXXf heard = smooth.topRows(places);
  const auto unknown = smooth.bottomRows<1>();
  Turns turns;
  ArrayXXf evidence = against_leakage * (leakage_among(heard, turns.crosstalk) * heard.matrix()).array();
  evidence.rowwise() += (against_strongest * smooth.colwise().maxCoeff()).max(audible).eval();
  evidence = heard / (evidence.colwise() + against_idle * idle_shares(heard));
  const ArrayXXf most_of_it = (smooth.colwise().sum() / 2).max(speech);
  for (Index t = 0, likeliest = 0; t < shares.cols(); ++t) {
    heard.col(t).maxCoeff(&likeliest);
    if (heard.col(t).sum() + unknown(t) > most_of_it(t))
      evidence(likeliest, t) =
          std::max(evidence(likeliest, t), convincing * (heard.col(t).sum() + unknown(t)) / (2 * speech));
  }
  const ArrayXXf voiced = heard.colwise().sum() + unknown;
  turns.unknown =
      (voiced > speech).select(unknown / voiced, 0).sum() / static_cast<double>((voiced > speech).count() + 1);
  turns.active = turns_where(evidence, convincing);
  turns.strange = turns_where(unknown / most_of_it, 1);
  return turns;
}

}  // namespace unmix
