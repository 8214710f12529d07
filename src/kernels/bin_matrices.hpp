#pragma once

#include "kernels/tiles.hpp"

/// Linear algebra on a complex matrix for each bin of a tile.
namespace unmix::kernels {

/// out = a b
void matrix_product(Cells a, Cells b, MutableCells out);
/// out = scale a b^H
void adjoint_product(Cells a, Cells b, float scale, MutableCells out);

/// Turns `right` into left^-1 right, destroys `left`, and writes log |det left|^2 to a real cell.
void solve(MutableCells left, MutableCells right, float* log_determinant);

/// Takes the lower triangle of a positive definite A above rows B. Turns those into B A^-1, and destroys A.
void divide_by_positive(MutableCells stack);

/// Diagonalises a Hermitian matrix in place, largest eigenvalue first: vectors * before * vectors^H = after.
void diagonalise(MutableCells hermitian, MutableCells vectors);

}  // namespace unmix::kernels
