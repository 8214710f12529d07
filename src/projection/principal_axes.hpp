#pragma once

#include "projection/eigensolver.hpp"
#include "projection/leading_eigenpairs.hpp"

namespace unmix {

/// The squared singular values and the right singular vectors of a table, from the products of its columns or of its
/// rows, whichever are fewer.
class PrincipalAxes {
 public:
  /// Borrows the data, which has no row offsets. Throws `Error` if its squares overflow in full precision. If only
  /// the first `most` axes are wanted, each later power may be just the mean of them all.
  explicit PrincipalAxes(const Centred& data, Index most = 0, Precision precision = Precision::full);

  /// Whether single precision was enough for the first `count` axes, and for the mean power of the rest.
  bool resolves_in_single(Index count) const;

  /// The sum of squares along each axis, largest first, for as many axes as the shorter side has.
  const std::vector<double>& powers() const { return powers_; }

  /// The first `count` axes as orthonormal rows, each with its largest entry positive. If weak axes are among them,
  /// their powers are measured again, more exactly.
  Table axes(Index count);

 private:
  Table short_side_vectors(Index count);

  bool wide_;
  Centred short_rows_;  ///< The data, turned so that it has no more rows than columns.
  std::optional<LeadingEigenpairs> leading_;
  std::optional<Eigensolver> solver_;  ///< If there is no `leading_`.
  std::vector<double> powers_;
};

/// Gives each row the sign that makes its largest entry positive.
void make_largest_positive(Table& rows);

}  // namespace unmix
