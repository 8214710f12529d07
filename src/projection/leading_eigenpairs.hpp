#pragma once

#include <optional>

#include "projection/tables.hpp"

namespace unmix {

struct LeadingEigenpairs {
  std::vector<double> values;
  Table vectors;  ///< As rows.
};

/// The first `count` eigenpairs of rows * rows', to nine digits or in single precision to five, without forming that
/// matrix. Empty if that would be little faster than finding them all: when many are wanted, or they do not stand out
/// from the rest.
std::optional<LeadingEigenpairs> leading_eigenpairs(const Centred& rows, Index count, Precision precision);

/// Makes the rows from `first` on orthonormal, to each other and to those before them, which must be so already.
void orthonormalise_from(Table& rows, Index first);

}  // namespace unmix
