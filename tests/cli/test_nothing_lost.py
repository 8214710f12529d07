import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from rig import UNMIX, unmix, wait_until
from takes import RATE, names_in, on_disk, refused, write


def test_force_removes_stale_results_and_nothing_else(voices):
    write("in.wav", voices[: 3 * RATE] @ (np.eye(3) + 0.8))
    unmix("separate", "in.wav", "-n", 3, "--labels", "--rttm", "-o", "out")
    for name in ("source_9.wav", "notes.txt", "labels.txt"):
        Path("out", name).write_text("mine")
    assert "--force" in refused("separate", "in.wav", "-o", "out", "--format", "flac")
    unmix("separate", "in.wav", "-n", 2, "-o", "out", "--format", "flac", "--force")
    assert names_in("out") == ["labels.txt", "notes.txt", "source_1.flac", "source_2.flac", "source_9.wav"]


def test_the_list_of_results_cannot_point_outside_its_folder(party):
    Path("out").mkdir()
    Path("precious").write_text("mine")
    Path("out/.unmix-results").write_text('""\n4 "../precious"\n')
    unmix("separate", write("in.wav", party), "-o", "out", "--force")
    assert Path("precious").exists()


@pytest.mark.parametrize("link", [os.rename, os.link, os.symlink])
def test_no_input_is_overwritten_under_any_name(party, link):
    Path("out").mkdir()
    link(Path(write("in.wav", party)).resolve(), "out/source_2.wav")
    name = "in.wav" if Path("in.wav").exists() else "out/source_2.wav"
    assert "is an input" in refused("separate", name, "-o", "out", "--force")
    assert "is an input" in refused("separate", name, "--save-model", name, "--force")


def test_an_earlier_result_that_is_now_the_input_stays(party):
    unmix("separate", write("in.wav", party), "--reference", "all", "-o", "out")
    unmix("separate", "out/source_1.wav", "out/source_2.wav", "-o", "out", "--format", "flac", "--force")
    assert {"source_1.wav", "source_2.wav", "source_1.flac"} <= set(names_in("out"))


@pytest.mark.parametrize("name", ["float", "flac"])
def test_a_full_disk_leaves_the_earlier_results(party, name):
    unmix("separate", write("in.wav", party), "-o", "out", "--format", name)
    size = max(path.stat().st_size for path in Path("out").iterdir())
    for room in (0, 50_000, size - 1):

        def fill_disk(room=room):
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        for folder in ("out", "new/folder"):
            message = refused("separate", "in.wav", "-o", folder, "--format", name, "--force", preexec_fn=fill_disk)
            assert "cannot write" in message


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGQUIT, signal.SIGPIPE, signal.SIGXCPU])
def test_an_interruption_leaves_nothing(party, number):
    write("in.wav", np.tile(party, (100, 1)))
    command = [UNMIX, "separate", "in.wav", "-o", "out", "--format", "flac", "--method", "fastica", "--threads", "1"]

    def as_in_a_terminal():
        signal.signal(number, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    with subprocess.Popen(command, preexec_fn=as_in_a_terminal) as program:
        wait_until(lambda: len(list(Path("out").glob(".*.part"))) == 3)
        program.send_signal(number)
    assert program.returncode == -number
    assert list(on_disk()) == ["in.wav"]


def test_a_reader_that_has_left_ends_the_run_quietly(party):
    reader, writer = os.pipe()
    os.close(reader)
    command = [UNMIX, "separate", "--each", write("a.wav", party), write("b.wav", party), "--json"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")
    assert not list(Path().rglob("*.part"))


def test_a_model_replaces_only_a_model(party):
    command = ["separate", write("in.wav", party), "-o", "out", "--save-model"]
    for force in ([], ["--force"]):
        assert "is not a model" in refused(*command, write("precious.wav", party), *force)
    Path("kept").touch()
    for _ in ("over an empty file", "over a model"):
        unmix(*command, "kept", "--force")
        unmix("apply", "kept", "in.wav", "--force")


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("out/activity.rttm", "needed for a result"),
        ("link/source_2.wav", "needed for a result"),
        ("out/source_1.wav/model", "needed for a result"),
        ("out/.unmix-results", "needed for a result"),
        ("out", "names a folder"),
        ("models/", "names a folder"),
        ("notes.txt/model", "Not a directory"),
        pytest.param("x" * 300, "too long", id="long"),
    ],
)
def test_the_place_for_a_model_is_checked_before_the_input_is_opened(model, cause):
    Path("notes.txt").touch()
    Path("link").symlink_to("out")
    assert cause in refused("separate", "missing.wav", "-o", "out", "--rttm", "--save-model", model, "--force")


def test_the_place_for_an_attachment_is_checked_before_the_input_is_opened():
    Path("out/activity.rttm").mkdir(parents=True)
    assert "names a folder" in refused("separate", "missing.wav", "-o", "out", "--rttm", "--force")


def test_a_folder_that_cannot_be_made_is_refused(party):
    assert "Not a directory" in refused("separate", write("in.wav", party), "-o", "in.wav/out")
    assert "need a folder" in refused("separate", "in.wav", "-o", "in.wav", "--force")
