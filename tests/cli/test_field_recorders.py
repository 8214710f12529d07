"""What a field recorder notes beside the sound, and its habit of closing one file and going on in the next."""

import json
import shlex
import struct
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from rig import read, unmix
from scipy.signal import fftconvolve
from takes import RATE, names_in, refused, separate, write


def chunk(name, data):
    return name + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)


def chunks_in(data):
    while data:
        size = struct.unpack_from("<I", data, 4)[0]
        yield data[:4], data[8 : 8 + size]
        data = data[8 + size + size % 2 :]


def chunks_of(path):
    ((_, body),) = chunks_in(Path(path).read_bytes())
    return dict(chunks_in(body[4:]))


def bext(frames_since_midnight, description=b""):
    return chunk(
        b"bext", struct.pack("<256s64x10s8sQ256x", description, b"2026-03-04", b"10:00:00", frames_since_midnight)
    )


def ixml(*tracks):
    listed = "".join(
        f"<TRACK><INTERLEAVE_INDEX>{k}</INTERLEAVE_INDEX><NAME>{name}</NAME></TRACK>"
        for k, name in enumerate(tracks, 1)
    )
    speed = "<SPEED><NOTE>pulled</NOTE><TIMECODE_RATE>25/1</TIMECODE_RATE></SPEED>"
    take = "<SCENE>12A</SCENE><TAKE>3</TAKE><NOTE>Q&A</NOTE>"
    return chunk(b"iXML", f"<BWFXML>{speed}{take}<TRACK_LIST>{listed}</TRACK_LIST></BWFXML>".encode())


def cues(markers):
    points = [struct.pack("<II4s8xI", k, 0, b"data", frame) for k, frame in enumerate(markers, 7)]
    labels = [chunk(b"labl", struct.pack("<I", k) + text + b"\0") for k, text in enumerate(markers.values(), 7)]
    return chunk(b"cue ", struct.pack("<I", len(points)) + b"".join(points)) + chunk(
        b"list", b"adtl" + b"".join(labels)
    )


def markers_of(path):
    chunks = chunks_of(path)
    labels = {body[:4]: body[4:-1] for _, body in chunks_in(chunks[b"LIST"][4:])}
    return {frame: labels[number] for number, frame in struct.iter_unpack("<4s16xI", chunks[b"cue "][4:])}


def field_recording(name, samples, *chunks):
    channels = samples.shape[1]
    header = chunk(b"fmt ", struct.pack("<HHIIHH", 3, channels, RATE, RATE * 4 * channels, 4 * channels, 32))
    audio = chunk(b"data", samples.astype("<f4").tobytes())
    Path(name).write_bytes(chunk(b"RIFF", b"WAVE" + header + audio + b"".join(chunks)))
    return name


def at_a_table(talkers, room=0):
    """Two close microphones, with a little hiss."""
    random = np.random.default_rng(room)
    tracks = np.random.default_rng(len(talkers)).standard_normal(talkers.shape) * 1e-4
    for talker, microphone in np.ndindex(2, 2):
        response = random.standard_normal(2000) * np.exp(-np.arange(2000) / 400) * 0.008
        response[:90] = np.eye(90)[10] if talker == microphone else np.eye(90)[89] / 4
        tracks[:, microphone] += fftconvolve(talkers[:, talker], response)[: len(talkers)]
    return tracks


@pytest.fixture(scope="module")
def table(voices):
    return at_a_table(voices[:, :2])


def test_names_show_as_text(party):
    field_recording("A101.WAV", party, bext(36000 * RATE), ixml("Boom", "&lt;script&gt; {0}"))
    text = unmix("inspect", "A101.WAV").stdout
    assert all(part in text for part in ("timecode 10:00:00.000", "Boom", "<script> {0}"))


def test_cleaned_tracks_keep_their_names_slate_timecode_and_markers(table):
    header = bext(36000 * RATE, b"sSCENE=12A\r\nsTRK1=Anna\r\nsTRK2=Ben\r\nsNOTE=\r\n")
    markers = cues({RATE // 2: b"too early", 3 * RATE: b"cough", 15 * RATE: b"too late"})
    field_recording("A101.WAV", table, header, ixml("Anna", "Ben"), markers)
    separate("A101.WAV", "--start", 1, "--duration", 8, "-o", "out", "--format", "pcm24")
    assert names_in("out") == ["Anna.wav", "Ben.wav"]
    for name in "Anna", "Ben":
        chunks = chunks_of(f"out/{name}.wav")
        description, *stamp = struct.unpack_from("<256s64x10s8sQ", chunks[b"bext"])
        assert description.rstrip(b"\0") == b"sSCENE=12A\r\nsNOTE=\r\n"
        assert stamp == [b"2026-03-04", b"10:00:00", 36001 * RATE]
        assert struct.unpack_from("<5h", chunks[b"bext"], 412) == (0x7FFF,) * 5
        xml = ElementTree.fromstring(chunks[b"iXML"])
        paths = ["SCENE", "TAKE", "NOTE", "SPEED/TIMECODE_RATE", "TRACK_LIST/TRACK/NAME"]
        assert [xml.findtext(path) for path in paths] == ["12A", "3", "Q&A", "25/1", name]
        assert markers_of(f"out/{name}.wav") == {2 * RATE: b"cough"}
        assert len(read(f"out/{name}.wav")) == 8 * RATE


def test_any_track_name_gives_a_file_of_its_own_in_the_folder(table):
    unmix("separate", write("in.wav", table[: 8 * RATE]), "--save-model", "model")
    for tracks, names in [
        (["../Lav/1", "-rf"], ["Lav_1.wav", "rf.wav"]),
        (["Lav", "LAV"], ["LAV_2.wav", "Lav_1.wav"]),
        (["source_2", ".."], ["source_2.wav", "source_2_1.wav"]),
        (["Residual", "x" + "é" * 300], ["Residual_1.wav", "x" + "é" * 49 + ".wav"]),
    ]:
        unmix("apply", "model", field_recording("in.wav", table[:RATE], ixml(*tracks)), "-o", "out", "--force")
        assert names_in("out") == names


def test_sources_that_are_no_tracks_take_no_tracks_names_but_all_markers(party):
    first = field_recording("a.wav", party[:, :1], ixml("Left"), cues({100: b"both", 200: b"first"}))
    second = field_recording("b.wav", party[:, 1:], ixml("Right"), cues({100: b"both", 300: b"second"}))
    separate(first, second, "--reference", 1, "-o", "out")
    assert names_in("out") == ["source_1.wav", "source_2.wav"]
    assert b"Left" not in chunks_of("out/source_1.wav")[b"iXML"]
    assert markers_of("out/source_2.wav") == {100: b"both", 200: b"first", 300: b"second"}


def test_parts_of_one_take_are_refused_with_the_command_that_joins_them(table):
    parts = [write(name, part) for name, part in zip(["it's.wav", "b:1.wav", "c.wav"], np.split(table, 3), strict=True)]
    message = refused("separate", *parts)
    assert "consecutive parts" in message
    subprocess.run(shlex.split(message[message.index("ffmpeg -i") :]), check=True, stdin=subprocess.DEVNULL)
    assert np.array_equal(read("converted.wav"), table.astype("f4"))
    assert "consecutive parts" in json.loads(unmix("inspect", *parts, "--json").stdout)["obstacle"]


def test_parts_are_known_by_their_timecode_or_their_microphones_where_the_seam_tells_nothing(table):
    first, second = np.pad(table[: 9 * RATE], ((0, RATE), (0, 0))), table[12 * RATE :]
    assert "consecutive parts" in refused("separate", write("take_9.wav", first), write("take_10.wav", second))
    parts = (
        field_recording("a.wav", first[:, :1], bext(5)),
        field_recording("b.wav", second[:, :1], bext(5 + 10 * RATE)),
    )
    assert "consecutive parts" in refused("separate", *parts)


def test_stereo_files_are_parts_only_if_they_share_their_microphones_and_no_sound(table, voices):
    def obstacle(first, second):
        files = write("mic_1.wav", first), write("mic_2.wav", second)
        return json.loads(unmix("inspect", *files, "--duration", 0.3, "--json").stdout)["obstacle"] or ""

    early, late = slice(8 * RATE), slice(10 * RATE, 16 * RATE)
    assert "consecutive" in obstacle(table[early], table[late])
    assert "consecutive" not in obstacle(table[early], table[: 7 * RATE] / 2)
    assert "consecutive" not in obstacle(table[early], at_a_table(voices[late, 1:], room=1))
    desk, other_desk = [[1, 0.5], [0.6, 1]], [[1, 1], [0.2, 1]]
    assert "consecutive" in obstacle(voices[early, :2] @ desk, voices[late, :2] @ desk)
    assert "consecutive" not in obstacle(voices[early, :2] @ desk, voices[late, 1:] @ other_desk)
    assert "consecutive" not in obstacle(voices[early, :2], voices[late, 1:])
    widened = [np.column_stack([voice, 0.8 * np.roll(voice, 20)]) for voice in (voices[early, 0], voices[late, 1])]
    assert "consecutive" not in obstacle(*widened)
