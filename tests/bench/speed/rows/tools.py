"""score, apply, inspect and mix."""

import json
import tempfile
from functools import partial
from pathlib import Path

import fast_bss_eval
import numpy as np
import rooms
import soundfile

from speed.inputs import Estimates, Room, Sound
from speed.options import SCRATCH
from speed.ours import PLAIN, command, cpp, python, separate, unmix
from speed.peers import SOX, file_to_files
from speed.row import GENERAL_GOAL, Growth, rows
from speed.rows.situations import CONVERSATIONS, TRACKS, WALKS
from speed.timing import Contender, call, program


def truth_and_estimates(sound):
    return [soundfile.read(path)[0] for path in (sound.truth, sound.estimates)]


def bss_eval(signals, iterations):
    return fast_bss_eval.bss_eval_sources(*(signal.T for signal in signals), use_cg_iter=iterations)[0]


def mean_sdr(_sound, sdr):
    return f"SDR {np.mean(sdr):.2f} dB"


def printed_sdr(sound, printed, _out):
    return mean_sdr(sound, [source["sdr"] for source in json.loads(printed)["sources"]])


def scorers(prepare):
    solvers = {"iterative": 10, "exact": None}
    return [call(f"fast_bss_eval, {name}", partial(prepare, steps), mean_sdr) for name, steps in solvers.items()]


def with_a_model(sound):
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        model = Path(folder, "model")
        separate(f"-n {{sources}} --duration 12 --save-model {model} --force").time(sound)
        return command(f"apply {model} {{files}} -o {{out}}").time(sound)


def simulate_room(sound):
    def simulate(sources):
        rooms.responses.cache_clear()
        return rooms.record(sources.T, sound.channels, 0.4, 0, -50).T

    return partial(file_to_files, sound, simulate)


def applying(sound):
    samples = sound.load()
    return partial(unmix.separate(samples[: 12 * sound.rate], sound.rate, sources=sound.sources).model.apply, samples)


SCORE = command("score --json --truth {truth} --estimates {estimates}", printed_sdr)
SCORE_FILES = scorers(lambda steps, sound: lambda: bss_eval(truth_and_estimates(sound), steps))
SCORE_ARRAYS = scorers(lambda steps, sound: partial(bss_eval, truth_and_estimates(sound), steps))
SCORED = [Estimates(2, 2, 10), Estimates(4, 4, 10), Estimates(8, 8, 10), Estimates(4, 4, 10, 48000, music=True)]
SCORE_IN_PYTHON = python(
    lambda sound: partial(unmix.score, *truth_and_estimates(sound)), lambda sound, scores: mean_sdr(sound, scores.sdr)
)
APPLY, INSPECT = Contender("command", with_a_model), command("inspect {files}")
MIX = command("mix {files} --matrix 1,0.6;0.4,1 -o {out}/mix.wav")
MIX_IN_A_ROOM = command("mix {files} --room 0.4 -o {out}/mix.wav")
REMIX = program("sox remix", "sox {files} {out}/mix.wav remix 1v1,2v0.6 1v0.4,2v1")
LONG = [Room(2, 2, 600), Room(3, 3, 120, 48000), Sound(8, 8, 600)]

ROWS = [
    *rows("score", GENERAL_GOAL, SCORE, SCORE_FILES, *SCORED, Estimates(2, 2, 120)),
    *rows("score", GENERAL_GOAL, SCORE_IN_PYTHON, SCORE_ARRAYS, SCORED[0]),
    *rows("score", GENERAL_GOAL, cpp("library score {truth} {estimates}"), SCORE_ARRAYS, SCORED[0]),
    *rows("apply", 1 / 15, APPLY, [SOX], Room(2, 2, 12), *LONG),
    *rows("apply", 1 / 15, python(applying), [SOX], Room(2, 2, 12), Room(2, 2, 120)),
    *rows("apply", 1 / 15, cpp("library apply {files}"), [SOX], Room(2, 2, 12), Room(2, 2, 120)),
    *rows("inspect", 2, INSPECT, [PLAIN], Room(2, 2, 12), Room(3, 32, 6), Sound(8, 8, 60), LONG[0]),
    *rows("inspect", 2, INSPECT, [PLAIN], *CONVERSATIONS, TRACKS[0], WALKS[0]),
    *rows("inspect", 2, cpp("library inspect {files}"), [PLAIN], Room(2, 2, 12)),
    *rows("mix", 1, MIX, [REMIX], Sound(2, 2, 60), Sound(2, 2, 600)),
    *rows(
        "mix --room",
        GENERAL_GOAL,
        MIX_IN_A_ROOM,
        [call("pyroomacoustics", simulate_room)],
        Sound(2, 2, 10),
        Sound(8, 8, 60),
    ),
    Growth("score", SCORE, Estimates(2, 2, 600)),
    Growth("apply", APPLY, LONG[0]),
    Growth("inspect", INSPECT, LONG[0]),
    Growth("mix", MIX, Sound(2, 2, 600)),
    Growth("mix --room", MIX_IN_A_ROOM, Sound(2, 2, 600)),
]
