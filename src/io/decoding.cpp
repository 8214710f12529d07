#include "io/decoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <optional>
#include <utility>

#include "core/heartbeat.hpp"
#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "io/damage.hpp"
#include "io/ffmpeg.hpp"
#include "io/joins.hpp"
#include "io/stored_samples.hpp"
#include "unmix/error.hpp"

namespace unmix::io {
namespace {

using Samples = std::shared_ptr<const Recording>;

constexpr Index unknown_length = std::numeric_limits<Index>::max();

void note_early_end(FileInfo& info, Index frames) {
  info.notes.push_back(fmt::format("{} is cut short or damaged: its audio ends early, after {:.2f} s.", info.name,
                                   static_cast<double>(frames) / info.rate));
}

void note_unread_rest(FileInfo& info, Index frames) {
  info.notes.push_back(
      fmt::format("{} goes on after {:.2f} s, but in another format or without a header. To get all of it: {}",
                  info.name, static_cast<double>(frames) / info.rate, conversion_advice({info.path})));
}

/// The size of a sample if the file is a header and then plain interleaved samples, or else 0.
int plain_sample_bytes(const SoundFile& sound) {
  const auto among = [](int value, std::initializer_list<int> set) { return std::ranges::count(set, value) != 0; };
  if (!among(sound.container(), {SF_FORMAT_WAV, SF_FORMAT_WAVEX, SF_FORMAT_RF64, SF_FORMAT_W64, SF_FORMAT_AIFF,
                                 SF_FORMAT_CAF, SF_FORMAT_AU})) {
    return 0;
  }
  const int encoding = sound.encoding();
  if (among(encoding, {SF_FORMAT_PCM_S8, SF_FORMAT_PCM_U8, SF_FORMAT_ULAW, SF_FORMAT_ALAW})) return 1;
  if (among(encoding, {SF_FORMAT_PCM_32, SF_FORMAT_FLOAT})) return 4;
  return encoding == SF_FORMAT_PCM_16 ? 2 : encoding == SF_FORMAT_PCM_24 ? 3 : encoding == SF_FORMAT_DOUBLE ? 8 : 0;
}

/// Decodes until the audio ends, whatever the header says, or until `limit`. Returns the number of frames, which are
/// written from `ahead` frames past the spool's end.
Index decode(const SoundFile& sound, Index limit, const Spool& spool, Index ahead = 0) {
  const int channels = sound.info().channels;
  // The MPEG decoder gives back nothing of a read that meets damage, so it is asked for one granule at a time.
  const Index step = sound.container() == SF_FORMAT_MPEG ? 576 : (1 << 15) / channels;
  Buffer<float> samples(step * channels);
  Index frames = 0;
  while (sf_error(sound.handle()) == 0) {
    const Index count = sf_readf_float(sound.handle(), samples.data(), std::min(step, limit - frames));
    if (count <= 0) break;
    spool.write_ahead(ahead + frames, samples.data(), count);
    frames += count;
    heartbeat();
  }
  sound.check();
  return frames;
}

struct Decoded {
  Index frames;
  Index end;  ///< The byte after the last that was read.
};

/// FLAC seeks to the sample, so its pieces can be decoded at once. Gives nothing unless each of them is whole.
std::optional<Decoded> decode_in_pieces(const File& file, const SoundFile& sound, Index origin, Index end,
                                        const Spool& spool) {
  constexpr Index piece_samples = 1 << 21;
  const Index frames = sound.info().frames;
  const Index size = piece_samples / sound.info().channels;
  // A false length must not start more pieces than the file can hold.
  if (sound.container() != SF_FORMAT_FLAC || frames <= size || frames / 1024 > end - origin) return {};
  std::vector<Index> ends(ceil_div(frames, size));
  std::atomic<bool> whole = true;
  parallel_ranges(frames, size, [&](Index first, Index last) {
    if (!whole) return;
    const SoundFile piece(file, SFM_READ, {}, origin, end);
    if (piece.handle() == nullptr || sf_seek(piece.handle(), first, SEEK_SET) != first ||
        decode(piece, last - first, spool, first) < last - first || sf_error(piece.handle()) != 0) {
      whole = false;
    }
    ends[first / size] = piece.position();
  });
  return whole ? std::optional(Decoded{frames, ends.back()}) : std::nullopt;
}

Decoded decode_stream(const File& file, const SoundFile& sound, Index origin, Index end, const Spool& spool) {
  if (const std::optional<Decoded> decoded = decode_in_pieces(file, sound, origin, end, spool)) return *decoded;
  const Index frames = decode(sound, unknown_length, spool);
  return {frames, sound.position()};
}

bool ended_early(const File& file, const SoundFile& sound, Index frames) {
  const Index promised = sound.info().frames;
  // An Ogg stream's length is on its last page.
  const bool short_of_length = promised == unknown_length ? sound.container() == SF_FORMAT_OGG : frames < promised;
  return short_of_length || sf_error(sound.handle()) != 0 || promises_more(file, sound, file.size());
}

/// libsndfile stops at damage in a FLAC or MP3, closes up the hole in an Ogg, and finds nothing in an Ogg that was
/// trimmed. Returns what ffmpeg decodes if that is more than `ours`, and then puts its own note in place of ours.
Samples read_past_damage(const File& file, int container, Samples ours, FileInfo& info) {
  const Ffmpeg ffmpeg(file);
  if (!ffmpeg.is_installed()) {
    info.notes.push_back(fmt::format("{} may hold more. To read past damage, {}", info.name, how_to_install_ffmpeg));
  }
  if (!ffmpeg.finds_audio()) return ours;
  const Ffmpeg::Decoded theirs = ffmpeg.decode(info.rate, ours->frames() > 0);
  const Index disputed_ends = container == SF_FORMAT_MPEG ? 3 * 1152 : 0;
  if (!theirs.samples || theirs.samples->channels() != info.channels ||
      theirs.samples->frames() <= ours->frames() + disputed_ends) {
    return ours;
  }
  info.notes.clear();
  if (theirs.damaged) note_damage(info, theirs.samples->frames());
  return theirs.samples;
}

Samples open_compressed(const File& file, int container, FileInfo& info) {
  constexpr Index more_than_padding = 8192;
  Spool spool(info.channels, info.rate);
  bool stumbled = false;
  for (Index origin = after_tags(file, 0); origin < file.size();) {
    const Index end = next_stream(file, origin, container);
    const SoundFile sound(file, SFM_READ, {}, origin, end);
    if (sound.handle() == nullptr || sound.info().channels != info.channels || sound.info().samplerate != info.rate) {
      note_unread_rest(info, spool.frames());
      break;
    }
    const auto [frames, reached] = decode_stream(file, sound, origin, end, spool);
    spool.extend(frames);
    const Index rest = after_tags(file, reached);
    origin = end;
    if (ended_early(file, sound, frames)) {
      note_early_end(info, spool.frames());
      stumbled = true;
    } else if (sound.log().find("reports a hole") != std::string::npos) {
      note_damage(info, spool.frames());  // An Ogg that lost its first sound passes for one that starts later.
    } else if (end - rest > more_than_padding) {
      if (container == SF_FORMAT_MPEG && frames > 0 && is_mpeg_frame(file, rest)) {
        origin = rest;  // A stream that does not state its length has no mark at its start.
      } else if (is_hidden_audio(file, rest)) {
        note_unread_rest(info, spool.frames());
        stumbled = true;
      }
    }
  }
  const Samples samples = std::move(spool).finish();
  const bool can_resume = container == SF_FORMAT_FLAC || container == SF_FORMAT_OGG || container == SF_FORMAT_MPEG;
  return can_resume && (stumbled || samples->frames() == 0) ? read_past_damage(file, container, samples, info)
                                                            : samples;
}

Samples open_plain(File& file, const SoundFile& sound, FileInfo& info) {
  const int encoding = sound.encoding();
  const Index frame_bytes = Index{plain_sample_bytes(sound)} * info.channels;
  sf_seek(sound.handle(), 0, SEEK_SET);
  Layout layout{.big_endian = sf_command(sound.handle(), SFC_RAW_DATA_NEEDS_ENDSWAP, nullptr, 0) == SF_TRUE,
                .offset = sound.position(),
                .channels = info.channels,
                .rate = info.rate};
  const Index bytes_present = std::max<Index>(file.size() - layout.offset, 0);
  layout.frames = std::clamp<Index>(sound.info().frames, 0, bytes_present / frame_bytes);
  if (promises_more(file, sound, bytes_present)) {
    note_early_end(info, layout.frames);
  } else if (is_hidden_audio(file, layout.offset + layout.frames * frame_bytes)) {
    const Index stated = std::exchange(layout.frames, bytes_present / frame_bytes);
    info.notes.push_back(
        fmt::format("The header of {} counts {:.2f} s, but the file holds {:.2f} s. All of it is used.", info.name,
                    static_cast<double>(stated) / info.rate, static_cast<double>(layout.frames) / info.rate));
  }
  for (const auto& [theirs, ours] : {std::pair{SF_FORMAT_PCM_16, Encoding::int16},
                                     {SF_FORMAT_PCM_24, Encoding::int24},
                                     {SF_FORMAT_PCM_32, Encoding::int32},
                                     {SF_FORMAT_FLOAT, Encoding::float32}}) {
    layout.encoding = ours;
    if (encoding == theirs) return std::make_shared<StoredSamples>(std::move(file), layout);
  }
  SF_INFO headerless = sound.info();
  headerless.format = SF_FORMAT_RAW | encoding | (layout.big_endian ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE);
  const SoundFile raw(file, SFM_READ, headerless, layout.offset);
  raw.check();
  if (raw.handle() == nullptr)
    throw Error(fmt::format("cannot read {}: {}", info.name, sf_error_number(raw.open_error())));
  Spool spool(info.channels, info.rate);
  spool.extend(decode(raw, layout.frames, spool));
  return std::move(spool).finish();
}

}  // namespace

Samples samples_of(File& file, const SoundFile& sound, FileInfo& info) {
  return plain_sample_bytes(sound) != 0 ? open_plain(file, sound, info)
                                        : open_compressed(file, sound.container(), info);
}

void note_damage(FileInfo& info, Index frames) {
  info.notes.push_back(fmt::format("{} is damaged or cut short. All that can be decoded is used, which lasts {:.2f} s.",
                                   info.name, static_cast<double>(frames) / info.rate));
}

}  // namespace unmix::io
