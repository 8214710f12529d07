#include "core/quasi_newton.hpp"

#include <vector>

namespace unmix {

void QuasiNewton::remember(Eigen::VectorXd step, Eigen::VectorXd change) {
  constexpr std::size_t most = 10;
  const double curvature = step.dot(change);
  // A step along which the cost bends down would turn later directions uphill.
  if (curvature <= 1e-10 * step.norm() * change.norm()) return;
  memory_.push_front({std::move(step), std::move(change), curvature});
  if (memory_.size() > most) memory_.pop_back();
}

Eigen::VectorXd QuasiNewton::direction(const Eigen::VectorXd& gradient, const Preconditioner& preconditioner) const {
  Eigen::VectorXd direction = -gradient;
  std::vector<double> shares;
  for (const Pair& pair : memory_) {
    shares.push_back(pair.step.dot(direction) / pair.curvature);
    direction -= shares.back() * pair.change;
  }
  if (preconditioner) {
    direction = preconditioner(direction);
  } else if (!empty()) {
    direction *= memory_.front().curvature / memory_.front().change.squaredNorm();
  }
  for (std::size_t k = memory_.size(); k-- > 0;) {
    const Pair& pair = memory_[k];
    direction += (shares[k] - pair.change.dot(direction) / pair.curvature) * pair.step;
  }
  return direction;
}

}  // namespace unmix
