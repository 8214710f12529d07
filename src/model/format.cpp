#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "conversation/framing.hpp"
#include "kernels/guided.hpp"
#include "model/model_file.hpp"
#include "model/parts.hpp"
#include "tracks/framing.hpp"
#include "unmix/diagnosis.hpp"
#include "unmix/error.hpp"
#include "walking/paths.hpp"

namespace unmix {
namespace {

static_assert(std::endian::native == std::endian::little, "the model format is little-endian");

constexpr int version = 4;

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
  std::string bytes{model_magic};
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
template <class Stream>
void transfer(Stream& stream, float& value) {
  std::vector<float> values{value};
  stream.floats(values, 1);
  value = values[0];
}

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

template <class Stream, class Items>
void transfer_count(Stream& stream, Items& items, Index least, Index most) {
  Index count = std::ssize(items);
  stream.integer(count, least, most);
  items.resize(count);
}

template <class Stream>
void transfer(Stream& stream, Conversation& conversation, const Model::Parts& parts) {
  const int size = parts.filter_banks[0].outputs;
  require(size >= 2 && size <= kernels::most_guided_channels, "a conversation needs 2 to 8 microphones");
  const Framing framing(parts.rate);
  conversation.microphones.resize(size);
  for (int& channel : conversation.microphones) stream.integer(channel, 0, parts.filter_banks[0].inputs - 1);
  stream.floats(conversation.gains, size);
  transfer(stream, conversation.unknown_share);
  transfer(stream, conversation.background.room, size, framing.speech_bins(), size);
  transfer(stream, conversation.background.noise, size, framing.short_frames().bins(), size);
  transfer_count(stream, conversation.background.others, 0, most_places);
  for (BinMatrices& other : conversation.background.others) transfer(stream, other, size, framing.speech_bins(), size);
  transfer_count(stream, conversation.places, 1, most_places);
  for (Place& place : conversation.places) {
    stream.integer(place.talker, 0, parts.sources - 1);
    transfer(stream, place.onsets, size, framing.speech_bins(), size);
    transfer(stream, place.short_covariance, size + parts.channels_per_source, framing.short_frames().bins(), size);
    transfer(stream, place.long_covariance, size + parts.channels_per_source, framing.long_frames().bins(), size);
  }
  for (int talker = 0; talker < parts.sources; ++talker)
    require(std::ranges::count(conversation.places, talker, &Place::talker) > 0, "a talker has no place");
}

template <class Stream>
void transfer(Stream& stream, BleedPath& path, int tracks, const TrackFraming& framing) {
  constexpr Index most_frames = 128;
  stream.integer(path.from, 0, tracks - 1);
  stream.integer(path.to, 0, tracks - 1);
  stream.integer(path.lag, -most_frames, most_frames);
  transfer(stream, path.level);
  stream.floats(path.leftover, framing.tiles);
  require(path.from != path.to && path.level >= 0 && are_positive(path.leftover), "a path of bleed is impossible");
  transfer_count(stream, path.shapes, 1, most_shapes);
  // No shape has more taps or tiles than the one before.
  Index taps = most_frames;
  Index tiles = framing.tiles;
  for (BinMatrices& shape : path.shapes) {
    const Index most_taps = std::exchange(taps, shape.columns());
    const Index most_tiles = std::exchange(tiles, shape.tiles());
    stream.integer(taps, path_lead + 1, most_taps);
    stream.integer(tiles, &shape == path.shapes.data() ? framing.tiles : framing.low_tiles, most_tiles);
    transfer(stream, shape, 1, tiles * tile_bins, taps);
  }
}

template <class Stream>
void transfer(Stream& stream, TrackSet& set, const Model::Parts& parts) {
  const int tracks = parts.filter_banks[0].outputs;
  set.channels.resize(tracks);
  for (int& channel : set.channels) stream.integer(channel, 0, parts.filter_banks[0].inputs - 1);
  for (const int microphone : parts.microphones)
    require(std::ranges::count(set.channels, microphone) > 0, "an output is no track");
  stream.floats(set.gains, tracks);
  require(std::ranges::min(set.gains) > 0, "a gain is not positive");
  transfer_count(stream, set.paths, 0, Index{tracks} * (tracks - 1));
  const TrackFraming framing(parts.rate);
  for (BleedPath& path : set.paths) transfer(stream, path, tracks, framing);
  transfer(stream, set.noises, tracks, framing.tiles * tile_bins, 1);
  require(are_positive(set.noises.values()), "a power is negative");
}

template <class Stream>
void transfer_walkers(Stream& stream, Model::Parts& parts) {
  const FilterBank& filters = parts.filter_banks[0];
  require(filters.outputs >= 2 && filters.outputs <= kernels::most_guided_channels && filters.taps == 1 &&
              parts.filter_banks.size() == 1 && parts.sources <= most_walkers,
          "its walkers cannot be followed");
  parts.walkers.resize(parts.sources);
  for (int& path : parts.walkers) stream.integer(path, 0, parts.sources - 1);
}

// `shape` has the number of inputs.
template <class Stream>
void transfer_filter_banks(Stream& stream, Model::Parts& parts, FilterBank shape, bool masked, int format) {
  stream.integer(shape.outputs, masked ? 1 : parts.outputs(), masked ? shape.inputs : parts.outputs());
  stream.integer(shape.taps, 1, Index{1} << 22);
  stream.integer(shape.lead, 0, shape.taps - 1);
  const auto transfer_filters = [&](Index seating) {
    if (seating == std::ssize(parts.filter_banks)) parts.filter_banks.push_back(shape);
    stream.floats(parts.filter_banks[seating].coefficients, shape.at(shape.outputs, 0));
  };
  transfer_filters(0);
  Index later = std::ssize(parts.filter_banks) - 1;
  bool timed = format < 3 || !parts.stored_moves.empty();
  stream.integer(later, 0, 1 << 16);
  if (format >= 3) stream.integer(timed, 0, later > 0 ? 1 : 0);
  parts.stored_moves.resize(timed ? later : 0);
  for (Index i = 0; i < later; ++i) {
    if (timed)
      stream.integer(parts.stored_moves[i], i == 0 ? 1 : parts.stored_moves[i - 1] + parts.rate, Index{1} << 48);
    transfer_filters(i + 1);
  }
}

template <class Stream>
void transfer(Stream& stream, Model::Parts& parts, int format) {
  enum Ending { none, mask, conversation, tracks, walkers };
  FilterBank shape = parts.filter_banks.empty() ? FilterBank() : parts.filter_banks[0];
  int ending = parts.mask ? mask : parts.conversation ? conversation : parts.tracks ? tracks : none;
  if (!parts.walkers.empty()) ending = walkers;
  stream.integer(parts.rate, lowest_rate, highest_rate);
  stream.integer(shape.inputs, 1, most_channels);
  stream.integer(parts.sources, 1, most_sources);
  stream.integer(parts.channels_per_source, 1, shape.inputs);
  stream.integer(parts.residual, 0, 1);
  stream.integer(ending, none, format < 3 ? mask : format < 4 ? conversation : walkers);
  stream.floats(parts.offsets, shape.inputs);
  parts.microphones.resize(parts.outputs());
  for (int& microphone : parts.microphones) stream.integer(microphone, 0, shape.inputs - 1);
  transfer_filter_banks(stream, parts, std::move(shape), ending != none, format);
  if (ending == mask)
    transfer(stream, parts.mask ? *parts.mask : parts.mask.emplace(), parts.filter_banks[0].outputs, parts.outputs());
  if (ending == conversation)
    transfer(stream, parts.conversation ? *parts.conversation : parts.conversation.emplace(), parts);
  if (ending == tracks) transfer(stream, parts.tracks ? *parts.tracks : parts.tracks.emplace(), parts);
  if (ending == walkers) transfer_walkers(stream, parts);
  if (format >= 2) stream.integer(parts.linear, 0, 1);
  if (format >= 3) stream.integer(parts.bridges_faults, 0, 1);
  if (format < 4) return;
  transfer(stream, parts.strength);
  require(parts.strength >= 0 && parts.strength <= 1, "its strength is not from 0 to 1");
  stream.integer(parts.dereverberated, 0, 1);
}

}  // namespace

std::string Model::to_bytes() const {
  Writer writer;
  writer.integer(version, version, version);
  Parts parts = *parts_;
  transfer(writer, parts, version);
  return std::move(writer.bytes);
}

Model Model::from_bytes(std::string_view bytes) {
  if (!bytes.starts_with(model_magic)) throw Error("this is not an unmix model; `separate --save-model` writes one");
  Reader reader(bytes.substr(model_magic.size()));
  int found = 0;
  reader.integer(found, 1, 1 << 30);
  if (found > version) throw Error(fmt::format("the model has format version {}; it needs a newer unmix", found));
  Parts parts;
  transfer(reader, parts, found);
  require(reader.finished(), "it goes on past its end");
  return Model(std::move(parts));
}

}  // namespace unmix
