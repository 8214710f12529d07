#include "io/stored_samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <tuple>

#include "core/parallel.hpp"
#include "unmix/error.hpp"

namespace unmix::io {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr int width(Encoding encoding) { return encoding == Encoding::int16 ? 2 : encoding == Encoding::int24 ? 3 : 4; }

template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

using Four [[gnu::vector_size(16)]] = float;
using FourIntegers [[gnu::vector_size(16)]] = std::int32_t;
using FourShorts [[gnu::vector_size(8)]] = std::int16_t;

/// Loads up to `sizeof(Four)` bytes, which must exist even if fewer samples are wanted.
template <Encoding encoding>
Four decode_four(const char* bytes) {
  if (encoding == Encoding::float32) return load<Four>(bytes);
  if (encoding == Encoding::int16) {
    return __builtin_convertvector(__builtin_convertvector(load<FourShorts>(bytes), FourIntegers), Four) * 0x1p-15F;
  }
  const auto at = [&](int index) { return load<std::int32_t>(bytes + index * width(encoding)); };
  return __builtin_convertvector(FourIntegers{at(0), at(1), at(2), at(3)} << (32 - 8 * width(encoding)), Four) *
         0x1p-31F;
}

void store(Four samples, float* place) { std::memcpy(place, &samples, sizeof samples); }

/// Up to four neighbouring channels of four frames at a time, as one transposition.
template <Encoding encoding>
void split_four(const char* bytes, Index frame_bytes, MutableAudioView to) {
  for (Index frame = 0; frame < to.frames(); frame += 4) {
    const auto row = [&](Index index) { return decode_four<encoding>(bytes + (frame + index) * frame_bytes); };
    const auto lower = [](Four a, Four b) -> Four { return __builtin_shufflevector(a, b, 0, 4, 1, 5); };
    const auto upper = [](Four a, Four b) -> Four { return __builtin_shufflevector(a, b, 2, 6, 3, 7); };
    const std::array rows{row(0), row(1), row(2), row(3)};
    const std::array halves{lower(rows[0], rows[2]), lower(rows[1], rows[3]), upper(rows[0], rows[2]),
                            upper(rows[1], rows[3])};
    const std::array channels{lower(halves[0], halves[1]), upper(halves[0], halves[1]), lower(halves[2], halves[3]),
                              upper(halves[2], halves[3])};
    for (int channel = 0; channel < 4; ++channel) {
      if (channel < to.channels()) store(channels[channel], &to[channel][frame]);
    }
  }
}

template <Encoding encoding>
void split(const char* bytes, MutableAudioView to) {
  const int channels = to.channels();
  const Index frame_bytes = channels * width(encoding);
  const Index whole = to.frames() / 4 * 4;
  for (Index frame = 0; channels == 1 && frame < whole; frame += 4) {
    store(decode_four<encoding>(bytes + frame * frame_bytes), &to[0][frame]);
  }
  for (Index frame = 0; channels == 2 && frame < whole; frame += 4) {
    const Four early = decode_four<encoding>(bytes + frame * frame_bytes);
    const Four late = decode_four<encoding>(bytes + (frame + 2) * frame_bytes);
    store(__builtin_shufflevector(early, late, 0, 2, 4, 6), &to[0][frame]);
    store(__builtin_shufflevector(early, late, 1, 3, 5, 7), &to[1][frame]);
  }
  for (int first = 0; channels > 2 && first < channels; first += 4) {
    split_four<encoding>(bytes + first * width(encoding), frame_bytes,
                         to.channel(first, std::min(4, channels - first)).slice(0, whole));
  }
  for (Index frame = whole; frame < to.frames(); ++frame) {
    for (int channel = 0; channel < channels; ++channel) {
      to[channel][frame] = decode_four<encoding>(bytes + frame * frame_bytes + channel * width(encoding))[0];
    }
  }
}

constexpr std::array splitters{split<Encoding::int16>, split<Encoding::int24>, split<Encoding::int32>,
                               split<Encoding::float32>};

}  // namespace

std::pair<MutableAudioView, Index> silence_outside(const Recording& recording, Index first, MutableAudioView block) {
  const Index begin = std::clamp<Index>(-first, 0, block.frames());
  const Index end = std::clamp<Index>(recording.frames() - first, begin, block.frames());
  copy_frames({}, 0, block.slice(0, begin));
  copy_frames({}, 0, block.slice(end, block.frames() - end));
  return {block.slice(begin, end - begin), first + begin};
}

void StoredSamples::read(Index first, MutableAudioView block) const {
  std::tie(block, first) = silence_outside(*this, first, block);
  parallel_ranges(block.frames(), (Index{1} << 18) / channels(),
                  [&](Index from, Index to) { read_inside(first + from, block.slice(from, to - from)); });
}

void StoredSamples::read_inside(Index first, MutableAudioView block) const {
  constexpr Index cached_bytes = 64 << 10;
  const Index sample_bytes = width(layout_.encoding);
  const Index frame_bytes = sample_bytes * channels();
  const Index step = cached_bytes / frame_bytes / 16 * 16;
  alignas(64) std::array<char, cached_bytes + sizeof(Four)> bytes;
  for (Index done = 0; done < block.frames(); done += step) {
    const Index count = std::min(step, block.frames() - done);
    const Index size = count * frame_bytes;
    if (file_.read(layout_.offset + (first + done) * frame_bytes, bytes.data(), size) != size) {
      throw Error(fmt::format("{} became shorter while it was being read", file_.name()));
    }
    std::fill_n(&bytes[size], sizeof(Four), 0);
    if (layout_.big_endian) {
      for (Index at = 0; at < size; at += sample_bytes) std::reverse(&bytes[at], &bytes[at + sample_bytes]);
    }
    splitters[static_cast<int>(layout_.encoding)](bytes.data(), block.slice(done, count));
  }
}

void Spool::write_ahead(Index ahead, const float* interleaved, Index frames) const {
  const Index frame_bytes = Index{sizeof(float)} * layout_.channels;
  file_.write((layout_.frames + ahead) * frame_bytes, interleaved, frames * frame_bytes);
}

void Spool::append(const float* interleaved, Index frames) {
  write_ahead(0, interleaved, frames);
  extend(frames);
}

void Spool::append(AudioView block) {
  Buffer<float> interleaved;
  interleave(block, interleaved, std::identity());
  append(interleaved.data(), block.frames());
}

}  // namespace unmix::io
