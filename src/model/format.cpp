#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "model/parts.hpp"

#include "unmix/diagnosis.hpp"
#include "unmix/error.hpp"

namespace unmix {
namespace {

static_assert(std::endian::native == std::endian::little, "the model format is little-endian");

constexpr std::string_view magic = "UNMIXMDL";
constexpr int version = 2;

void require(bool condition, std::string_view problem) {
  if (!condition) throw Error(fmt::format("the model is damaged: {}", problem));
}

class Writer {
 public:
  template <class Integer>
  void integer(Integer value, Index /*least*/, Index /*most*/) {
    const auto wide = static_cast<std::int64_t>(value);
    bytes.append(reinterpret_cast<const char*>(&wide), sizeof wide);
  }
  template <class Floats>
  void floats(const Floats& values, Index count) {
    bytes.append(reinterpret_cast<const char*>(values.data()), count * sizeof(float));
  }
  std::string bytes{magic};
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}
  template <class Integer>
  void integer(Integer& value, Index least, Index most) {
    std::int64_t wide = 0;
    std::memcpy(&wide, take(sizeof wide), sizeof wide);
    require(least <= wide && wide <= most, "a number is out of range");
    value = static_cast<Integer>(wide);
  }
  template <class Floats>
  void floats(Floats& values, Index count) {
    const char* start = take(count * sizeof(float));
    values.resize(count);
    std::memcpy(values.data(), start, count * sizeof(float));
    require(std::ranges::all_of(values, [](float value) { return std::isfinite(value); }), "a number is not finite");
  }
  bool finished() const { return rest_.empty(); }

 private:
  const char* take(std::size_t count) {
    require(count <= rest_.size(), "it ends early");
    return std::exchange(rest_, rest_.substr(count)).data();
  }
  std::string_view rest_;
};

// The layout is written once, for both directions.
template <class Stream, class Value>
void transfer(Stream& stream, Grid<Value>& grid, int rows, Index bins, Index columns) {
  Buffer<float> values = std::move(grid.values());
  stream.floats(values, rows * ceil_div(bins, tile_bins) * columns * Grid<Value>::cell);
  grid = Grid<Value>(rows, bins, columns);
  grid.values() = std::move(values);
}

bool are_positive(const auto& values) {
  return std::ranges::all_of(values, [](float value) { return value >= 0; });
}

template <class Stream>
void transfer(Stream& stream, Mask& mask, int inputs, int outputs) {
  Index bins = mask.analysis.bins();
  int components = mask.analysis.rows();
  stream.integer(bins, 65, Index{1} << 20);
  require((bins - 1) % 32 == 0, "its frame length is not a multiple of 64");
  stream.integer(components, 1, inputs);
  stream.integer(mask.sources, 1, most_sources);
  transfer(stream, mask.analysis, components, bins, inputs);
  transfer(stream, mask.synthesis, outputs, bins, components);
  mask.source_of.resize(outputs);
  for (int& source : mask.source_of) stream.integer(source, 0, mask.sources - 1);

  const auto* low_rank = std::get_if<LowRankSources>(&mask.model);
  Index bases = low_rank != nullptr ? low_rank->bases.columns() : 0;
  stream.integer(bases, 0, most_bases);
  if (bases > 0) {
    auto& sources = std::get<LowRankSources>(mask.model);
    transfer(stream, sources.bases, mask.sources, bins, bases);
    stream.floats(sources.gains, Index{components} * mask.sources);
    require(are_positive(sources.bases.values()) && are_positive(sources.gains), "a power is negative");
  } else {
    if (low_rank != nullptr) mask.model = SpatialSources();
    transfer(stream, std::get<SpatialSources>(mask.model).covariances, mask.sources * components, bins, components);
  }
}

template <class Stream>
void transfer(Stream& stream, Model::Parts& parts) {
  FilterBank& filters = parts.filters;
  bool masked = parts.mask.has_value();
  stream.integer(parts.rate, lowest_rate, highest_rate);
  stream.integer(filters.inputs, 1, most_channels);
  stream.integer(parts.sources, 1, most_sources);
  stream.integer(parts.channels_per_source, 1, filters.inputs);
  stream.integer(parts.residual, 0, 1);
  stream.integer(masked, 0, 1);
  stream.floats(parts.offsets, filters.inputs);
  const int outputs = parts.sources * parts.channels_per_source;
  parts.microphones.resize(outputs);
  for (int& microphone : parts.microphones) stream.integer(microphone, 0, filters.inputs - 1);

  stream.integer(filters.outputs, masked ? 1 : outputs, masked ? filters.inputs : outputs);
  stream.integer(filters.taps, 1, Index{1} << 22);
  stream.integer(filters.lead, 0, filters.taps - 1);
  stream.floats(filters.coefficients, filters.at(filters.outputs, 0));
  Index changes = std::ssize(parts.changes);
  stream.integer(changes, 0, 1 << 16);
  for (Index i = 0; i < changes; ++i) {
    if (i == std::ssize(parts.changes)) parts.changes.push_back({0, filters});
    stream.integer(parts.changes[i].frame, i == 0 ? 1 : parts.changes[i - 1].frame + parts.rate, Index{1} << 48);
    stream.floats(parts.changes[i].filters.coefficients, filters.at(filters.outputs, 0));
  }
  if (masked) transfer(stream, parts.mask ? *parts.mask : parts.mask.emplace(), filters.outputs, outputs);
}

}  // namespace

std::string Model::to_bytes() const {
  Writer writer;
  writer.integer(version, version, version);
  Parts parts = *parts_;
  transfer(writer, parts);
  writer.integer(parts.linear, 0, 1);
  return std::move(writer.bytes);
}

Model Model::from_bytes(std::string_view bytes) {
  if (!bytes.starts_with(magic)) throw Error("this is not an unmix model; `separate --save-model` writes one");
  Reader reader(bytes.substr(magic.size()));
  int found = 0;
  reader.integer(found, 1, 1 << 30);
  if (found > version) throw Error(fmt::format("the model has format version {}; it needs a newer unmix", found));
  Parts parts;
  transfer(reader, parts);
  if (found >= 2) reader.integer(parts.linear, 0, 1);
  require(reader.finished(), "it goes on past its end");
  return Model(std::move(parts));
}

}  // namespace unmix
