#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sndfile.h>

#include <cstdlib>
#include <cstring>
#include <numbers>

#include "io/riff.hpp"
#include "io/stored_samples.hpp"
#include "support/scratch.hpp"
#include "support/signals.hpp"
#include "unmix/error.hpp"
#include "unmix/io.hpp"

using namespace unmix;
using doctest::Contains;
namespace fs = std::filesystem;

namespace {

constexpr int mp3 = SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III;

void write_with_libsndfile(const fs::path& path, AudioView audio, int format) {
  SF_INFO info{0, audio.rate(), audio.channels(), format, 0, 0};
  SNDFILE* file = sf_open(path.c_str(), SFM_WRITE, &info);
  REQUIRE(file != nullptr);
  Buffer<float> samples;
  io::interleave(audio, samples, std::identity());
  sf_writef_float(file, samples.data(), audio.frames());
  sf_close(file);
}

Audio read_with_libsndfile(const fs::path& path) {
  SF_INFO info{};
  SNDFILE* file = sf_open(path.c_str(), SFM_READ, &info);
  std::vector<float> samples(info.frames * info.channels);
  const Index frames = sf_readf_float(file, samples.data(), info.frames);
  sf_close(file);
  return test::audio_of(info.channels, frames, info.samplerate,
                        [&](int channel, Index frame) { return samples[frame * info.channels + channel]; });
}

std::string with_data_size(std::string wav, std::uint32_t size) {
  const std::uint32_t riff = size + std::min(36U, ~size);
  std::memcpy(&wav[4], &riff, 4);
  std::memcpy(&wav[wav.find("data") + 4], &size, 4);
  return wav;
}

/// Hides ffmpeg, which takes long to start.
class EmptyPath {
 public:
  EmptyPath() { setenv("PATH", "", 1); }
  ~EmptyPath() { setenv("PATH", before_.c_str(), 1); }

 private:
  std::string before_ = std::getenv("PATH");
};

std::string notes_of(const AudioFile& file) { return file.info().notes.empty() ? "" : file.info().notes[0]; }

}  // namespace

TEST_CASE("every container and encoding reads as libsndfile reads it") {
  const test::Scratch scratch;
  int channels = 0;
  for (const int container :
       {+SF_FORMAT_WAV, SF_FORMAT_WAV | SF_ENDIAN_BIG, +SF_FORMAT_WAVEX, +SF_FORMAT_RF64, +SF_FORMAT_W64,
        +SF_FORMAT_AIFF, +SF_FORMAT_CAF, +SF_FORMAT_AU, +SF_FORMAT_FLAC, +SF_FORMAT_NIST, +SF_FORMAT_OGG}) {
    for (const int encoding : {SF_FORMAT_PCM_U8, SF_FORMAT_PCM_S8, SF_FORMAT_PCM_16, SF_FORMAT_PCM_24, SF_FORMAT_PCM_32,
                               SF_FORMAT_FLOAT, SF_FORMAT_DOUBLE, SF_FORMAT_ULAW, SF_FORMAT_VORBIS}) {
      const SF_INFO info{0, 16000, channels % 7 + 1, container | encoding, 0, 0};
      if (sf_format_check(&info) == 0) continue;
      ++channels;
      INFO("format ", info.format, " with ", info.channels, " channels");
      write_with_libsndfile(scratch / "in", test::noise(info.channels, 20001, 16000), info.format);
      const AudioFile file(scratch / "in");
      CHECK(notes_of(file) == "");
      CHECK(test::error_db(file.excerpt(0, file.frames()), read_with_libsndfile(scratch / "in")) == -300);
    }
  }
  CHECK(channels > 60);
}

TEST_CASE("any stretch can be read, with silence around the file") {
  const test::Scratch scratch;
  const Audio audio = test::noise(3, 200000, 8000);
  write_audio(scratch / "in.wav", audio);
  const AudioFile file(scratch / "in.wav");
  Random random(1);
  for (int trial = 0; trial < 30; ++trial) {
    const Index first = random.below(400000) - 150000;
    const Index count = random.below(trial % 2 == 0 ? 300000 : 30);
    CHECK(test::error_db(file.excerpt(first, count), MemoryRecording(audio).excerpt(first, count)) == -300);
  }
}

TEST_CASE("a file that is cut short gives what it has, and says so") {
  const test::Scratch scratch;
  for (const int format :
       {SF_FORMAT_WAV | SF_FORMAT_PCM_24, SF_FORMAT_RF64 | SF_FORMAT_FLOAT, SF_FORMAT_AIFF | SF_FORMAT_PCM_16,
        SF_FORMAT_W64 | SF_FORMAT_PCM_16, SF_FORMAT_AU | SF_FORMAT_ULAW, SF_FORMAT_NIST | SF_FORMAT_PCM_16,
        SF_FORMAT_FLAC | SF_FORMAT_PCM_16, SF_FORMAT_OGG | SF_FORMAT_VORBIS, SF_FORMAT_WAV | SF_FORMAT_MS_ADPCM, mp3,
        SF_FORMAT_VOC | SF_FORMAT_PCM_16, SF_FORMAT_AVR | SF_FORMAT_PCM_16, SF_FORMAT_MPC2K | SF_FORMAT_PCM_16,
        SF_FORMAT_MAT4 | SF_FORMAT_FLOAT, SF_FORMAT_MAT5 | SF_FORMAT_FLOAT}) {
    INFO("format ", format);
    write_with_libsndfile(scratch / "in", test::noise(2, 100000, 16000), format);
    const Audio whole = read_audio(scratch / "in");
    CHECK(notes_of(AudioFile(scratch / "in")) == "");
    fs::resize_file(scratch / "in", fs::file_size(scratch / "in") * 2 / 3);
    const AudioFile file(scratch / "in");
    CHECK(notes_of(file).c_str() == Contains("ends early"));
    CHECK(file.frames() > 55000);
    CHECK(test::error_db(file.excerpt(0, 55000), whole.slice(0, 55000)) == -300);
  }
}

TEST_CASE("a FLAC that is long enough to be decoded in pieces is exact, whether whole, joined or damaged") {
  const test::Scratch scratch;
  const EmptyPath without_ffmpeg;
  write_with_libsndfile(scratch / "in", test::noise(8, 600000, 16000), SF_FORMAT_FLAC | SF_FORMAT_PCM_16);
  const Audio whole = read_with_libsndfile(scratch / "in");
  const std::string bytes = test::bytes_of(scratch / "in");

  write_file(scratch / "in", bytes + bytes);
  const AudioFile joined(scratch / "in");
  CHECK(notes_of(joined) == "");
  REQUIRE(joined.frames() == 2 * whole.frames());
  for (const Index first : {Index{0}, whole.frames()}) {
    CHECK(test::error_db(joined.excerpt(first, whole.frames()), whole) == -300);
  }

  const std::size_t middle = bytes.size() / 2;
  for (const std::string& broken : {bytes.substr(0, middle), std::string(bytes).replace(middle, 99, 99, 'x')}) {
    write_file(scratch / "in", broken);
    const AudioFile file(scratch / "in");
    CHECK(notes_of(file).c_str() == Contains("ends early"));
    CHECK(file.frames() < 340000);
    CHECK(test::error_db(file.excerpt(0, 260000), whole.slice(0, 260000)) == -300);
  }
}

TEST_CASE("a wrong size in the header loses no audio") {
  const test::Scratch scratch;
  for (const int encoding : {SF_FORMAT_PCM_16, SF_FORMAT_PCM_24, SF_FORMAT_ALAW}) {
    write_with_libsndfile(scratch / "in", test::noise(2, 9000, 8000), SF_FORMAT_WAV | encoding);
    const Audio whole = read_audio(scratch / "in");
    const std::string wav = test::bytes_of(scratch / "in");
    for (const std::uint32_t size : {0U, 1200U, 0x7FFFF000U, 0x80000000U, 0xFFFFFFFFU}) {
      INFO("encoding ", encoding, ", size ", size);
      write_file(scratch / "in", with_data_size(wav, size));
      const AudioFile file(scratch / "in");
      CHECK(test::error_db(file.excerpt(0, file.frames()), whole) == -300);
      CHECK((notes_of(file).find("header") != std::string::npos) == (size <= 1200));
    }
  }
}

TEST_CASE("RF64 and BW64 are read with chunks of odd length on either side of the audio") {
  using io::bytes_of;
  const test::Scratch scratch;
  const EmptyPath without_ffmpeg;
  write_audio(scratch / "in", test::noise(1, 9001, 8000), Format::pcm24);
  const Audio whole = read_audio(scratch / "in");
  const std::string wav = test::bytes_of(scratch / "in");
  const std::string xml = io::riff_chunk("iXML", "<BWFXML><TAKE>3</TAKE></BWFXML>");
  const std::string audio = "data" + bytes_of(0xFFFFFFFF) + wav.substr(44);
  for (const std::string magic : {"RF64", "BW64"}) {
    for (const std::string& chunks : {xml + audio, audio + xml}) {
      const std::string body = wav.substr(12, 24) + chunks;
      std::string sizes;
      for (const std::size_t size : {body.size() + 40, 27003UL, 9001UL}) sizes += bytes_of<std::uint64_t>(size);
      write_file(scratch / "in", fmt::format("{}{}WAVE{}{}", magic, bytes_of(0xFFFFFFFF),
                                             io::riff_chunk("ds64", sizes + bytes_of(0)), body));
      const AudioFile file(scratch / "in");
      CHECK(notes_of(file) == "");
      CHECK(test::error_db(file.excerpt(0, file.frames()), whole) == -300);
      CHECK(file.info().slate.fields.count("TAKE") == 1);
    }
  }
}

TEST_CASE("metadata and padding after the audio are not taken for audio") {
  const test::Scratch scratch;
  write_audio(scratch / "in", test::noise(1, 9001, 8000), Format::pcm24);
  const std::string wav = test::bytes_of(scratch / "in");
  const std::string text(1000, 'x');
  for (const std::string& tail :
       {"abcd" + std::string("\xE8\x03\0\0", 4) + text, "ID3" + text, std::string(5000, '\0')}) {
    write_file(scratch / "in", wav + tail);
    const AudioFile file(scratch / "in");
    CHECK(file.frames() == 9001);
    CHECK(notes_of(file) == "");
  }
}

TEST_CASE("an MP3 file with no length in it is read to its end") {
  const test::Scratch scratch;
  Random random(0);
  // Loud and then silent, so that a guess from the first frames' bit rate falls far short.
  const Audio audio =
      test::audio_of(2, 400000, 44100, [&](int, Index frame) { return frame < 40000 ? random.uniform(-0.5, 0.5) : 0; });
  write_with_libsndfile(scratch / "in", audio, mp3);
  std::string bytes = test::bytes_of(scratch / "in");
  write_file(scratch / "in", bytes.replace(bytes.find("Xing"), 4, 4, '\0'));
  REQUIRE(read_with_libsndfile(scratch / "in").frames() < 300000);
  const AudioFile file(scratch / "in");
  CHECK(file.frames() >= 400000);
  CHECK(notes_of(file) == "");
}

TEST_CASE("files that were joined end to end are read one after another") {
  const test::Scratch scratch;
  // Cover art, in which anything may look like the start of a frame.
  const std::string id3 = std::string("ID3\3\0\0\0\1\0\0", 10) + std::string(1 << 14, '\xFF');
  const std::string old_id3 = "TAG" + std::string(125, ' ');
  for (const int format :
       {mp3, SF_FORMAT_OGG | SF_FORMAT_VORBIS, SF_FORMAT_OGG | SF_FORMAT_OPUS, SF_FORMAT_FLAC | SF_FORMAT_PCM_16}) {
    INFO("format ", format);
    std::string joined;
    std::vector<Audio> parts;
    for (const Index frames : {50000, 3456, 41001, 9000}) {
      write_with_libsndfile(scratch / "part", test::noise(2, frames, 16000), format);
      parts.push_back(read_with_libsndfile(scratch / "part"));
      const std::string bytes = test::bytes_of(scratch / "part");
      joined += format == mp3 && frames < 50000 ? fmt::format("{}{}{}", id3, bytes, old_id3) : bytes;
    }
    write_file(scratch / "in", joined);
    const AudioFile file(scratch / "in");
    CHECK(notes_of(file) == "");
    Index first = 0;
    for (const Audio& part : parts) {
      CHECK(test::error_db(file.excerpt(first, part.frames()), part) < -100);
      first += part.frames();
    }
    CHECK(file.frames() == first);

    write_with_libsndfile(scratch / "part", test::noise(1, 9000, 8000), format);
    write_file(scratch / "in", joined + test::bytes_of(scratch / "part"));
    CHECK(notes_of(AudioFile(scratch / "in")).c_str() == Contains("goes on after 6.47 s"));
  }
}

TEST_CASE("an MP3 file with no length in it is read after one that has") {
  const test::Scratch scratch;
  write_with_libsndfile(scratch / "in", test::noise(2, 100000, 44100), mp3);
  const std::string whole = test::bytes_of(scratch / "in");
  write_file(scratch / "in", whole + std::string(whole).replace(whole.find("Xing"), 4, 4, '\0'));
  const AudioFile file(scratch / "in");
  CHECK(file.frames() >= 200000);
  CHECK(notes_of(file) == "");
}

TEST_CASE("what cannot be read is refused with its cause") {
  const test::Scratch scratch;
  write_file(scratch / "empty", "");
  write_file(scratch / "it's.m4a", std::string(500, 'x'));
  CHECK_THROWS_WITH_AS(read_audio(scratch / "absent"), Contains("absent: No such file"), Error);
  CHECK_THROWS_WITH_AS(read_audio(scratch / "empty"), Contains("is empty"), Error);
  CHECK_THROWS_WITH_AS(read_audio(scratch / ""), Contains("is a folder"), Error);
  CHECK_THROWS_WITH_AS(read_audio(scratch / "it's.m4a"), Contains("it's.m4a is not audio"), Error);
}

TEST_CASE("a damaged header gives audio or an error, and never more frames than the file has bytes") {
  const test::Scratch scratch;
  const EmptyPath without_ffmpeg;
  Random random(2);
  for (const int container : {SF_FORMAT_WAV, SF_FORMAT_RF64, SF_FORMAT_AIFF, SF_FORMAT_CAF, SF_FORMAT_W64}) {
    write_with_libsndfile(scratch / "in", test::noise(2, 500, 8000), container | SF_FORMAT_PCM_16);
    const std::string whole = test::bytes_of(scratch / "in");
    for (int trial = 0; trial < 100; ++trial) {
      std::string bytes = whole;
      bytes[random.below(110)] = static_cast<char>(random.below(256));
      write_file(scratch / "damaged", bytes);
      Index frames = 0;
      try {
        frames = read_audio(scratch / "damaged").frames();
      } catch (const Error&) {
        continue;
      }
      CHECK(frames <= std::ssize(bytes));
      fs::remove(scratch / "damaged");
    }
  }
}

TEST_CASE("files of unequal rate and length lie side by side at the highest rate") {
  const test::Scratch scratch;
  const auto tone = [](Index frames, int rate) {
    return test::audio_of(1, frames, rate,
                          [=](int, Index t) { return std::sin(2 * std::numbers::pi * 441 * t / rate); });
  };
  write_audio(scratch / "slow.wav", tone(44100, 44100));
  write_audio(scratch / "fast.wav", tone(60000, 48000));
  const AudioFiles files({scratch / "slow.wav", scratch / "fast.wav"});
  CHECK(files.frames() == 60000);
  CHECK(files.part(0).frames() == 48000);
  CHECK(files.notes().at(0).c_str() == Contains("resampled from 44100 to 48000"));
  const Audio middle = files.excerpt(1000, 46000);
  CHECK(test::error_db(middle.channel(0), middle.channel(1)) < -100);
  CHECK(test::error_db(files.excerpt(48000, 100).channel(0), Audio(1, 100, 48000)) == -300);
  CHECK(test::error_db(resample(tone(48000, 48000), 8000).slice(200, 7600), tone(8000, 8000).slice(200, 7600)) < -100);
}
