"""People who take turns, and saved models on recordings that they were not learned from."""

from pathlib import Path

import numpy as np
import pytest
from rig import read, unmix
from scipy.signal import fftconvolve
from takes import RATE, error_db, on_disk, refused, separate, sources_of, write

TURN = 3 * RATE


def at_a_table(voices, order, seats=0):
    """Turns of 3 s round two microphones: those, and each talker on the first."""
    random = np.random.default_rng(seats)
    images = np.zeros((3, len(order) * TURN, 2))
    for talker, delay in enumerate(random.permutation([-7, 0, 6])):
        dry = np.zeros((len(order), TURN))
        dry[np.equal(order, talker)] = voices[: order.count(talker) * TURN, talker].reshape(-1, TURN)
        for microphone in range(2):
            response = random.standard_normal(3000) * np.exp(-np.arange(3000) / 600) * 0.03
            response[: 11 + microphone * delay] = [0] * (10 + microphone * delay) + [1]
            images[talker, :, microphone] = fftconvolve(dry.ravel(), response)[: dry.size] * (0.8 - 0.2 * talker)
    return images.sum(axis=0) + random.normal(0, 2e-4, images.shape[1:]), images[:, :, 0].T


@pytest.fixture
def meeting(voices):
    microphones, truth = at_a_table(voices, [0, 1, 2, 1, 0, 2, 0, 1, 2])
    return separate(write("meeting.wav", microphones), "--save-model", "model", "-o", "out"), truth


def apply(*arguments):
    done = unmix("apply", *arguments, "-o", "again", "--force")
    return np.column_stack([read(path) for path in sorted(Path("again").glob("*.wav"))]), done.stderr


def test_three_people_in_stereo_get_a_file_each_and_an_rttm(meeting):
    result, truth = meeting
    assert result["verdict"] == "separated"
    assert error_db(sources_of(result), truth) < -20
    lines = [line.split() for line in Path("out/activity.rttm").read_text().splitlines()]
    for second, talker in [(1.5, 1), (4.5, 2), (7.5, 3), (10.5, 2), (25.5, 3)]:
        speaking = [line[7] for line in lines if 0 < second - float(line[3]) < float(line[4])]
        assert speaking == [f"source_{talker}"]
        segment = next(one for one in result["timeline"] if second < one["end_seconds"])
        assert (segment["sources"], segment["places"], segment["untrusted"]) == ([talker], [1], [])


def test_a_model_follows_a_later_start_and_a_second_meeting(meeting, voices):
    assert apply("model", "meeting.wav")[1] == ""
    assert on_disk("again") == on_disk("out")
    assert error_db(apply("model", "meeting.wav", "--start", 7)[0], meeting[1][7 * RATE :]) < -20
    microphones, truth = at_a_table(voices[::-1], [2, 0, 1, 2])
    sources, notes = apply("model", write("next.wav", microphones))
    assert (error_db(sources, truth) < -20, notes) == (True, "")


def test_a_model_says_when_it_does_not_fit(meeting, voices):
    assert "does not fit" in apply("model", write("elsewhere.wav", at_a_table(voices, [0, 1, 2], seats=5)[0]))[1]
    assert "needs channel 2" in refused("apply", "model", write("dead.wav", read("meeting.wav") * [1, 0]), "-o", "new")

    separate("meeting.wav", "--linear", "-n", 2, "--save-model", "filters", "-o", "linear")
    assert apply("filters", "meeting.wav")[1] == ""
    assert "does not fit" in apply("filters", write("swapped.wav", read("meeting.wav")[:, ::-1]))[1]
