"""AuxIVA, ILRMA and FastMNMF2 by name, and dereverberation."""

from functools import partial

import numpy as np
from nara_wpe import wpe

from speed.inputs import Echoes, Room
from speed.ours import cpp, separate, unmix
from speed.peers import ROOM_METHODS, spectra_of, whole_run
from speed.row import GENERAL_GOAL, Growth, on_other_machines, rows
from speed.timing import call, iterated


def each_iteration(name, method, timed):
    return iterated(name, lambda sound: partial(method, spectra_of(sound, sound.load()), n_src=sound.sources), timed)


def thirty_iterations(name, method):
    return call(name, lambda sound: partial(method, spectra_of(sound, sound.load()), n_iter=30))


def method_rows(method, goal, iterations):
    ours = each_iteration("Python", getattr(unmix, method), (2, 62))
    theirs = [each_iteration(name, peer, (1, 5)) for name, peer in ROOM_METHODS[method].items()]
    small = rows(f"An iteration of {method}", goal, ours, theirs, Room(2, 2, 10), Room(4, 4, 10))
    whole = separate(f"-n {{sources}} --method {method} --frame 0.256 --iterations {iterations}")
    whole_peers = [whole_run(name, peer, iterations) for name, peer in ROOM_METHODS[method].items()]
    call_of_ours = thirty_iterations("Python", getattr(unmix, method))
    call_of_theirs = thirty_iterations(*next(iter(ROOM_METHODS[method].items())))
    return [
        *rows(f"30 iterations of {method}, with conversions", goal, call_of_ours, [call_of_theirs], Room(3, 3, 8)),
        *small,
        *on_other_machines(small[0]),
        *rows(f"An iteration of {method}", goal / 2, ours, theirs, Room(8, 8, 5)),
        *rows(f"--method {method}", GENERAL_GOAL, whole, whole_peers, Room(2, 2, 12), Room(3, 3, 4, 48000, music=True)),
        Growth(f"--method {method}", whole, Room(2, 2, 120)),
    ]


def nara_wpe(variant):
    return call("nara_wpe", lambda echoes: partial(variant, echoes.load(), echoes.taps, echoes.delay, 3))


def apart_from_nara_wpe(echoes, _printed, out):
    some = slice(None, None, 16)
    exact = wpe.wpe(echoes.load()[some].astype(complex), echoes.taps, echoes.delay, 3)
    error = np.linalg.norm(echoes.load(out / "dry")[some] - exact) / np.linalg.norm(exact)
    return f"differs by {20 * np.log10(error):.0f} dB"


ROWS = [
    *method_rows("auxiva", 60, 60),
    *method_rows("ilrma", 25, 100),
    *method_rows("fastmnmf", 50, 100),
    *rows(
        "Dereverberation",
        GENERAL_GOAL,
        cpp("wpe {files} {out}/dry {channels} {bins} {taps} {delay}", apart_from_nara_wpe),
        [nara_wpe(wpe.wpe_v8), nara_wpe(wpe.wpe_v6)],
        *(Echoes(2, 5, 10), Echoes(2, 20, 20), Echoes(4, 10, 14), Echoes(8, 5, 7)),
    ),
]
