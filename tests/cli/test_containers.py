"""What phones, cameras and failing cards deliver, read with the help of ffmpeg."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from rig import read, unmix
from takes import RATE, error_db, refused, separate, sources_of, write

PICTURE = ["-f", "lavfi", "-i", "color=s=16x16:d=5"]


def ffmpeg(*words):
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, words)], check=True)
    return words[-1]


def decoded(path, channels=2, **options):
    """The samples as unmix reads them, and its notes."""
    identity = str(np.eye(channels))
    done = unmix("mix", path, "--matrix", identity, "-o", "decoded.wav", "--force", text=False, **options)
    return read("decoded.wav"), done.stderr.decode()


@pytest.fixture
def take(party):
    write("take.wav", party / 2)
    return party / 2


def test_a_phones_recording_is_separated_whatever_its_name(take, truth):
    name = "-2026-03-04T10:30 $(it's).m4a"
    ffmpeg("-i", "take.wav", "-c:a", "alac", f"file:{name}")
    result = separate(f"./{name}", "-o", "out")
    assert error_db(sources_of(result), truth / 2) < -25
    assert result["inputs"][0]["format"] == "QuickTime / MOV, alac"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("in.mp4", [*PICTURE, "-c:v", "mpeg4", "-b:a", "128k"]),
        ("in.webm", ["-c:a", "libvorbis", "-q:a", 8]),
        ("in.caf", ["-c:a", "libvorbis", "-q:a", 8, "-f", "matroska"]),
        ("in.oga", ["-c:a", "flac"]),
    ],
)
def test_a_container_reads_as_ffmpeg_reads_it_from_a_file_or_a_pipe(take, name, words):
    ffmpeg("-i", "take.wav", *words, name)
    expected = read(ffmpeg("-i", name, "-c:a", "pcm_f32le", "expected.wav"))
    if name == "in.mp4":  # It states its length, so the padding of the last packet can be left out.
        expected = expected[: len(take)]
    for samples, notes in decoded(name), decoded("-", input=Path(name).read_bytes()):
        assert np.array_equal(samples, expected)
        assert not notes


def test_streams_become_channels_each_at_its_own_time(take):
    late = take[: 2 * RATE, :1] / 2
    inputs = ["-i", "take.wav", "-itsoffset", 1, "-i", write("late.wav", late), "-map", 0, "-map", 1]
    ffmpeg(*inputs, "-c:a", "pcm_f32le", "-metadata:s:1", 'title=Ben "B" $5', "in.mkv")
    expected = np.column_stack([take, np.pad(late, ((RATE, 2 * RATE), (0, 0)))])
    assert np.array_equal(decoded("in.mkv", 3)[0], expected)
    found = json.loads(unmix("inspect", "in.mkv", "--duration", 0.1, "--json").stdout)
    assert found["inputs"][0]["track_names"] == ["", "", 'Ben "B" $5']

    ffmpeg("-i", "take.wav", "-map", 0, "-map", 0, "-ar:1", 16000, "-q:a", 8, "in.ogg")
    samples, notes = decoded("in.ogg", 4)
    assert error_db(samples[: len(take), 2:], take) < -10
    assert "resampled from 16000" in notes


@pytest.mark.parametrize("codec", ["pcm_f32le", "pcm_f64le", "pcm_s24le"])
def test_an_extensible_w64_has_its_true_encoding(take, codec):
    samples, notes = decoded(ffmpeg("-i", "take.wav", "-c:a", codec, "in.w64"), env={"PATH": ""})
    assert error_db(samples[: len(take)], take) < -100
    assert not notes


def test_a_file_that_lost_its_start_is_read_from_there(take):
    ffmpeg("-i", "take.wav", "-q:a", 8, "whole.ogg", "-write_xing", 0, "-id3v2_version", 0, "whole.mp3")
    ffmpeg("-ss", 1.5, "-i", "whole.ogg", "-c", "copy", "in.ogg")
    Path("in.mp3").write_bytes(Path("whole.mp3").read_bytes()[1000:])
    for kind in "ogg", "mp3":
        samples, whole = decoded(f"in.{kind}")[0], decoded(f"whole.{kind}")[0]
        assert len(samples) >= 3.4 * RATE
        assert error_db(samples[-3 * RATE :], whole[-3 * RATE :]) < -60


def with_a_lost_sector(name, share=0.5):
    data = bytearray(Path(name).read_bytes())
    at = int(len(data) * share)
    data[at : at + 512] = bytes(512)
    Path(name).write_bytes(data)


@pytest.mark.parametrize("name", ["in.flac", "in.ogg", "in.opus", "in.m4a"])
def test_what_follows_damage_is_kept_at_its_time(take, name):
    rate = 48000 if name == "in.opus" else RATE
    whole = decoded(ffmpeg("-i", "take.wav", "-ar", rate, "-b:a", "128k", name))[0]
    with_a_lost_sector(name)
    samples, notes = decoded(name)
    assert len(samples) == len(whole)
    assert max(error_db(samples[part], whole[part]) for part in (slice(rate), slice(-rate * 3 // 2, None))) < -25
    assert abs(samples).max() < 1.2 * abs(whole).max()
    assert f"{name} is damaged" in notes


def test_an_mp3_goes_on_after_a_lost_stretch(take):
    whole = decoded(ffmpeg("-i", "take.wav", "-write_xing", 0, "-b:a", "128k", "in.mp3"))[0]
    for share in np.arange(0.3, 0.33, 0.005):
        with_a_lost_sector("in.mp3", share)
    samples, notes = decoded("in.mp3")
    assert 0 <= len(whole) - len(samples) < RATE / 2
    assert error_db(samples[-3 * RATE :], whole[-3 * RATE :]) < -60
    assert "in.mp3 is damaged" in notes


def test_an_ogg_that_lost_its_first_sound_says_so(take):
    with_a_lost_sector(ffmpeg("-i", "take.wav", "-q:a", 8, "in.ogg"), 0.12)
    assert "in.ogg is damaged" in decoded("in.ogg")[1]


def test_without_ffmpeg_the_message_says_how_to_install_it(take):
    ffmpeg("-i", "take.wav", "in.flac", "in.m4a")
    assert "apt install ffmpeg" in refused("separate", "in.m4a", env={"PATH": ""})
    with_a_lost_sector("in.flac")
    samples, notes = decoded("in.flac", env={"PATH": ""})
    assert len(samples) > RATE / 2
    assert "apt install ffmpeg" in notes

    Path("bin").mkdir()
    Path("bin/ffprobe").symlink_to(shutil.which("ffprobe"))
    assert "apt install ffmpeg" in refused("separate", "in.m4a", env={"PATH": "bin"})


def test_what_holds_no_sound_of_its_own_is_refused_with_the_cause(take):
    assert "no audio" in refused("separate", ffmpeg(*PICTURE, "-c:v", "mpeg4", "mute.mp4"))
    Path("unfinished.m4a").write_bytes(Path(ffmpeg("-i", "take.wav", "in.m4a")).read_bytes()[:20000])
    assert "never finished" in refused("separate", "unfinished.m4a")
    Path("list.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\n{Path('in.m4a').resolve()}\n")
    Path("noise").write_bytes(np.random.default_rng(0).bytes(200000))
    for name in "list.m3u8", "noise":
        assert "not audio in a format" in refused("separate", name)


def test_an_ogg_of_many_channels_keeps_their_order_when_it_is_damaged(voices):
    samples = np.column_stack([voices[k * RATE :][: 5 * RATE, k % 3] / 2 for k in range(6)])
    soundfile.write("in.ogg", samples, RATE)
    whole = decoded("in.ogg", 6)[0]
    with_a_lost_sector("in.ogg")
    assert error_db(decoded("in.ogg", 6)[0][-RATE:], whole[-RATE:]) < -60
