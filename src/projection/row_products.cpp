#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "projection/tables.hpp"

namespace unmix {
namespace {

kernels::Factor factor(const Centred& centred) {
  const TableView& table = centred.table;
  return {table.data, table.row_stride, table.column_stride, centred.row_offset, centred.column_offset};
}

}  // namespace

Table row_products(const Centred& left, const Centred& right, Precision precision) {
  constexpr Index tile = kernels::product_tile_size;
  const Index rows = left.table.rows;
  const Index columns = right.table.rows;
  const Index inner = left.table.columns;
  const bool symmetric = factor(left) == factor(right) && rows == columns;
  std::vector<std::pair<Index, Index>> corners;
  for (Index row = 0; row < rows; row += tile) {
    for (Index column = 0; column < (symmetric ? row + 1 : columns); column += tile) corners.emplace_back(row, column);
  }
  // A small product of long rows has too few tiles to share out, so its sums are split as well.
  const Index tiles = std::ssize(corners);
  const Index parts = std::max<Index>(1, std::min(ceil_div(32, std::max<Index>(tiles, 1)), inner / 1024));
  std::vector<Table> sums(parts);
  for (Table& sum : sums) sum = Table::uninitialised(rows, columns);
  parallel_for(tiles * parts, [&](Index task) {
    const auto [row, column] = corners[task % tiles];
    const Index part = task / tiles;
    const Index first = part * inner / parts;
    const Index height = std::min(tile, rows - row);
    const Index width = std::min(tile, columns - column);
    kernels::product_tile(factor(left), {row, height}, factor(right), {column, width},
                          {first, (part + 1) * inner / parts - first}, &sums[part](row, column), columns, precision);
    if (symmetric && row != column) {
      auto sum = as_matrix(sums[part]);
      sum.block(column, row, width, height) = sum.block(row, column, height, width).transpose();
    }
  });
  for (Index part = 1; part < parts; ++part) as_matrix(sums[0]) += as_matrix(sums[part]);
  return std::move(sums[0]);
}

}  // namespace unmix
