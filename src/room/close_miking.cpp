#include "room/close_miking.hpp"

#include "core/assignment.hpp"
#include "core/numbers.hpp"

namespace unmix {

std::vector<int> own_microphones(const Eigen::MatrixXd& powers) {
  constexpr double mean_lead_db = 6;
  constexpr double least_lead_db = 3;
  if (powers.rows() < 2) return {};
  const Eigen::MatrixXd levels = powers.unaryExpr(&decibels);
  std::vector<int> own = best_assignment(levels);
  for (int k = 0; k < levels.rows(); ++k) {
    double sum = 0;
    for (int m = 0; m < levels.cols(); ++m) {
      if (m == own[k]) continue;
      double lead = levels(k, own[k]) - levels(k, m);
      // Between two owners, the mean of their leads does not depend on the microphones' gains.
      if (const auto j = std::ranges::find(own, m) - own.begin(); j < levels.rows()) {
        lead = (lead + levels(j, m) - levels(j, own[k])) / 2;
      }
      if (lead < least_lead_db) return {};
      sum += lead;
    }
    if (sum < mean_lead_db * static_cast<double>(levels.cols() - 1)) return {};
  }
  return own;
}

}  // namespace unmix
