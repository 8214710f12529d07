#pragma once

#include <cstddef>
#include <variant>

// Linear algebra for large tables. Eigen is fixed to the baseline instructions when it is compiled,
// and several times slower than these.
namespace unmix::kernels {

/// A matrix whose entry (r, k) is `data[r * row_step + k * inner_step] - row_offset[r] - inner_offset[k]`.
struct Factor {
  std::variant<const double*, const float*> data;
  std::ptrdiff_t row_step;
  std::ptrdiff_t inner_step;
  const double* row_offset = nullptr;  ///< Null means zeros.
  const double* inner_offset = nullptr;

  bool operator==(const Factor&) const = default;
};

struct Range {
  std::ptrdiff_t first;
  std::ptrdiff_t count;

  bool operator==(const Range&) const = default;
};

/// The most rows, and columns, that `product_tile` takes.
constexpr std::ptrdiff_t product_tile_size = 192;

/// Single precision is twice as fast. Its sums are moved into double precision every thousand terms.
enum class Precision { full, single };

/// Writes the given rows and columns of left * right', summed over `inner`, from `out` on.
void product_tile(const Factor& left, Range rows, const Factor& right, Range columns, Range inner, double* out,
                  std::ptrdiff_t out_stride, Precision precision = Precision::full);

/// values = tanh(values), to within 1e-15.
void tanh_in_place(double* values, std::ptrdiff_t count);

/// On the lower triangle of a symmetric matrix A: A -= v w' + w v', and then p = A u, in one pass.
void update_and_multiply(double* matrix, std::ptrdiff_t stride, std::ptrdiff_t size, const double* v, const double* w,
                         const double* u, double* p);

/// The columns of a panel, which is row-major and aligned to 64 bytes.
constexpr std::ptrdiff_t panel_width = 16;

struct PlaneRotation {
  double cosine;
  double sine;
};

/// Turns rows 0 and 1 of a panel by the last rotation, then rows 1 and 2 by the one before, and so on.
void rotate_panel(const PlaneRotation* rotations, std::ptrdiff_t count, double* panel);

/// X -= v (v' X) on the first `rows` rows of a panel.
void reflect_panel(const double* v, std::ptrdiff_t rows, double* panel);

}  // namespace unmix::kernels
