#include "core/quasi_newton.hpp"

#include <numeric>
#include <utility>
#include <vector>

#include "core/numbers.hpp"
#include "core/parallel.hpp"

namespace unmix {
namespace {

// Adds `factor` times `term` to `sum`, and returns the inner product of that with `next`. Filters have up to millions
// of taps, so this is one pass, in parallel.
template <class Vector, class Scalar>
Scalar add_and_dot(Vector& sum, Scalar factor, const Vector& term, const Vector& next) {
  constexpr Index piece = 16384;
  std::vector<Scalar> dots(ceil_div(sum.size(), piece));
  parallel_ranges(sum.size(), piece, [&](Index first, Index end) {
    auto part = sum.segment(first, end - first);
    if (factor != 0) part += factor * term.segment(first, end - first);
    dots[first / piece] = part.dot(next.segment(first, end - first));
  });
  return std::accumulate(dots.begin(), dots.end(), Scalar{0});
}

}  // namespace

template <class Scalar>
void QuasiNewton<Scalar>::remember(Vector step, Vector change) {
  const Scalar curvature = step.dot(change);
  // A step along which the cost bends down would turn later directions uphill.
  if (curvature <= 1e-10 * step.norm() * change.norm()) return;
  memory_.push_front({std::move(step), std::move(change), curvature});
  if (memory_.size() > most_steps_) memory_.pop_back();
}

template <class Scalar>
auto QuasiNewton<Scalar>::direction(const Vector& gradient, const Preconditioner& precondition) const -> Vector {
  Vector direction = -gradient;
  // Each term is added in the pass that finds the factor of the next.
  Scalar factor = 0;
  const Vector* term = &gradient;
  std::vector<Scalar> shares;
  for (const Pair& pair : memory_) {
    shares.push_back(add_and_dot(direction, factor, *term, pair.step) / pair.curvature);
    factor = -shares.back();
    term = &pair.change;
  }
  direction += std::exchange(factor, 0) * *term;
  precondition(direction);
  for (std::size_t k = memory_.size(); k-- > 0;) {
    factor = shares[k] - add_and_dot(direction, factor, *term, memory_[k].change) / memory_[k].curvature;
    term = &memory_[k].step;
  }
  direction += factor * *term;
  return direction;
}

template <class Scalar>
auto QuasiNewton<Scalar>::scaled_direction(const Vector& gradient, const Preconditioner& precondition) const -> Vector {
  if (empty()) return direction(gradient, precondition);
  Vector change = memory_.front().change;
  precondition(change);
  const Scalar scale = memory_.front().curvature / change.dot(memory_.front().change);
  return direction(gradient, [&](Vector& vector) {
    precondition(vector);
    vector *= scale;
  });
}

template class QuasiNewton<float>;
template class QuasiNewton<double>;

}  // namespace unmix
