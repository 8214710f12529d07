#pragma once

#include <Eigen/Core>
#include <deque>
#include <functional>

namespace unmix {

/// Limited-memory BFGS: learns a cost's curvature from the last few steps (Nocedal, 1980). For float or double.
template <class Scalar>
class QuasiNewton {
 public:
  using Vector = Eigen::VectorX<Scalar>;
  /// Multiplies by a positive definite guess at the inverse Hessian.
  using Preconditioner = std::function<void(Vector&)>;

  explicit QuasiNewton(std::size_t most_steps = 10) : most_steps_(most_steps) {}

  /// Notes that `step` changed the gradient by `change`.
  void remember(Vector step, Vector change);
  void forget() { memory_.clear(); }
  bool empty() const { return memory_.empty(); }

  /// The step to try.
  Vector direction(const Vector& gradient, const Preconditioner& precondition) const;
  /// The same, with a guess that is right only up to a factor, which the last step supplies.
  Vector scaled_direction(
      const Vector& gradient, const Preconditioner& precondition = [](Vector&) {}) const;

 private:
  struct Pair {
    Vector step;
    Vector change;
    Scalar curvature;
  };
  std::size_t most_steps_;
  std::deque<Pair> memory_;  ///< Newest first.
};

}  // namespace unmix
