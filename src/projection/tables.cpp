#include "projection/tables.hpp"

#include <fmt/format.h>

#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

/// Rows to a task, such that a task fits the second cache.
Index rows_at_once(TableView table) { return std::max<Index>(16, 16384 / std::max<Index>(table.columns, 1)); }

/// Calls `use(first, step)` with a typed pointer to a row. Steps of 1 and 2 (stereo) are constants, so that loops
/// vectorise.
template <class Use>
void with_row(TableView table, Index row, const Use& use) {
  std::visit(
      [&](const auto* data) {
        if (table.column_stride == 1) return use(data + row * table.row_stride, std::integral_constant<Index, 1>());
        if (table.column_stride == 2) return use(data + row * table.row_stride, std::integral_constant<Index, 2>());
        use(data + row * table.row_stride, table.column_stride);
      },
      table.data);
}

constexpr const char* not_finite = "the data holds NaN, infinity or a number too large to work with";

}  // namespace

Table Table::uninitialised(Index rows, Index columns) {
  Table table;
  table.values_.resize(rows * columns);
  table.rows_ = rows;
  table.columns_ = columns;
  return table;
}

Table::Table(TableView other) : Table(uninitialised(other.rows, other.columns)) {
  parallel_ranges(rows_, rows_at_once(other), [&](Index first, Index end) {
    for (Index row = first; row < end; ++row) {
      with_row(other, row, [&, to = data() + row * columns_](const auto* from, auto step) {
        for (Index column = 0; column < columns_; ++column) to[column] = from[column * step];
      });
    }
  });
}

TableView row_range(TableView table, Index first, Index count) {
  std::visit([&](auto& data) { data += first * table.row_stride; }, table.data);
  table.rows = count;
  return table;
}

Audio to_audio(TableView frames, int rate, std::span<const double> offset) {
  Audio audio = Audio::uninitialised(static_cast<int>(frames.columns), frames.rows, rate);
  parallel_ranges(frames.rows, rows_at_once(frames), [&](Index first, Index end) {
    // Interleaved frames stay in the first cache while each channel is taken out of them.
    const Index run = frames.row_stride > 2 ? 128 : end - first;
    for (Index start = first; start < end; start += run) {
      const TableView channels = row_range(frames, start, std::min(run, end - start)).transposed();
      for (int channel = 0; channel < audio.channels(); ++channel) {
        with_row(channels, channel, [&, to = &audio[channel][start]](const auto* from, auto step) {
          const auto centre = static_cast<std::decay_t<decltype(*from)>>(offset.empty() ? 0 : offset[channel]);
          for (Index t = 0; t < channels.columns; ++t) to[t] = static_cast<float>(from[t * step] - centre);
        });
      }
    }
  });
  return audio;
}

std::vector<double> checked_means(TableView data, Index least_samples) {
  if (data.rows < least_samples || data.columns < 1) {
    throw Error(fmt::format("the data has {} sample(s) of {} feature(s), but needs {} samples and a feature at least",
                            data.rows, data.columns, least_samples));
  }
  // Measured from the first sample, a constant feature's mean is exact.
  const Table origin(row_range(data, 0, 1));
  const Index size = std::max(rows_at_once(data), ceil_div(data.rows, 64));
  Table sums(ceil_div(data.rows, size), round_up(data.columns, 8));
  parallel_ranges(data.rows, size, [&](Index first, Index end) {
    double* sum = &sums(first / size, 0);
    const TableView part = row_range(data, first, end - first);
    if (data.row_stride == 1 || data.columns < 8) {
      for (Index column = 0; column < data.columns; ++column) {
        with_row(part.transposed(), column, [&, zero = origin(0, column)](const auto* from, auto step) {
          double total = 0;
          for (Index row = 0; row < part.rows; ++row) total += from[row * step] - zero;
          sum[column] = total;
        });
      }
      return;
    }
    for (Index row = 0; row < part.rows; ++row) {
      with_row(part, row, [&, zero = origin.data()](const auto* from, auto step) {
        for (Index column = 0; column < data.columns; ++column) sum[column] += from[column * step] - zero[column];
      });
    }
  });
  const Eigen::RowVectorXd means =
      as_matrix(origin).row(0) + as_matrix(sums).leftCols(data.columns).colwise().sum() / data.rows;
  if (!means.allFinite()) throw Error(not_finite);
  return to_vector(means);
}

Table affine(TableView data, std::span<const double> before, TableView matrix, std::span<const double> after) {
  return affine(data, before, matrix, after, Precision::full);
}

Table affine(TableView data, std::span<const double> before, TableView matrix, std::span<const double> after,
             Precision precision) {
  if (data.columns != matrix.columns) {
    throw Error(fmt::format("the data has {} columns, but {} are expected", data.columns, matrix.columns));
  }
  if ((!before.empty() && std::ssize(before) != matrix.columns) ||
      (!after.empty() && std::ssize(after) != matrix.rows)) {
    throw Error(fmt::format("offsets of {} and {} numbers do not fit a {} x {} matrix", before.size(), after.size(),
                            matrix.rows, matrix.columns));
  }
  Table out = row_products({data, before.empty() ? nullptr : before.data()}, {matrix}, precision);
  if (!after.empty()) as_matrix(out).rowwise() += as_vector(after).transpose();
  // NaN or infinity anywhere in a sample reaches all of its outputs.
  if (out.columns() > 0 && !as_matrix(out).col(0).allFinite()) throw Error(not_finite);
  return out;
}

}  // namespace unmix
