#pragma once

#include <Eigen/Core>
#include <deque>
#include <functional>

namespace unmix {

/// Limited-memory BFGS: learns a cost's curvature from the last few steps (Nocedal, 1980).
class QuasiNewton {
 public:
  /// Multiplies by a first guess at the inverse Hessian.
  using Preconditioner = std::function<Eigen::VectorXd(const Eigen::VectorXd&)>;

  /// Notes that `step` changed the gradient by `change`.
  void remember(Eigen::VectorXd step, Eigen::VectorXd change);
  void forget() { memory_.clear(); }
  bool empty() const { return memory_.empty(); }

  /// The step to try. With no preconditioner, the first guess is the curvature along the last step.
  Eigen::VectorXd direction(const Eigen::VectorXd& gradient, const Preconditioner& preconditioner = {}) const;

 private:
  struct Pair {
    Eigen::VectorXd step;
    Eigen::VectorXd change;
    double curvature;
  };
  std::deque<Pair> memory_;  ///< Newest first.
};

}  // namespace unmix
