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


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_nothing(party, number):
    write("in.wav", np.tile(party, (100, 1)))
    command = [UNMIX, "separate", "in.wav", "-o", "out", "--format", "flac", "--method", "fastica", "--threads", "1"]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as program:
        wait_until(lambda: len(list(Path("out").glob(".*.part"))) == 3)
        program.send_signal(number)
    assert program.returncode == -number
    assert list(on_disk()) == ["in.wav"]


def test_a_folder_that_cannot_be_made_is_refused(party):
    assert "Not a directory" in refused("separate", write("in.wav", party), "-o", "in.wav/out")
    assert "need a folder" in refused("separate", "in.wav", "-o", "in.wav", "--force")
