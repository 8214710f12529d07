#include "conversation/turns.hpp"

#include "core/statistics.hpp"

namespace unmix {
namespace {

using Eigen::ArrayXXf;

constexpr float speech = 0.05F;  // A frame in which the classes have this much together holds more than noise.
constexpr Index longest_pause = 20;
constexpr Index shortest_turn = 7;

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
  crosstalk = median(others);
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
    return median(idle);
  });
}

// A turn goes on through short pauses while the evidence is over 1, and must somewhere be over `convincing`.
Flags turns_where(const ArrayXXf& evidence, float convincing) {
  Flags flags = evidence > 1;
  for (Index row = 0; row < flags.rows(); ++row) {
    for (const Range& run : runs_of(flags.row(row), longest_pause)) {
      run.of(flags.row(row)) = run.count >= shortest_turn && run.of(evidence.row(row)).maxCoeff() >= convincing;
    }
  }
  return flags;
}

}  // namespace

Turns find_turns(const ArrayXXf& shares, Index places, int microphones) {
  // A missed word costs more than an idle output, so the bar is low unless the recording shows that much goes astray.
  constexpr float against_strongest = 0.008F;
  constexpr float against_leakage = 3;
  constexpr float against_idle = 8;
  constexpr float convincing = 6;
  const float audible = 0.006F / static_cast<float>(std::min(microphones, 4));
  ArrayXXf smooth = shares;
  for (auto row : smooth.rowwise()) row = moving_mean(row.transpose(), 3);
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
  turns.unplaced = turns_where(unknown / most_of_it, 1);
  return turns;
}

}  // namespace unmix
