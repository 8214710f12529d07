"""Conversations, tracks and walkers with no options, the post-filter and directions: short and long, by every face."""

import tempfile
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.signal import stft

import directions
from speed.inputs import Meeting, Room, Tracks, Walk
from speed.options import SCRATCH
from speed.ours import IN_CPP, IN_PYTHON, PLAIN, cpp, in_python, python, separate, unmix
from speed.peers import CLUSTERING_A_PIECE, FASTMNMF2
from speed.row import GENERAL_GOAL, Growth, rows
from speed.timing import Contender, call

CONVERSATIONS = [Meeting(3, 2, 30), Meeting(4, 4, 300)]
TRACKS = [Tracks(3, 3, 30), Tracks(3, 3, 300)]
WALKS = [Walk(2, 2, 16), Walk(2, 2, 160)]
ROOMS = [Room(2, 2, 12), Room(2, 2, 120)]
ARRAYS = [Meeting(4, 4, 30), CONVERSATIONS[1]]


def by_every_face(feature, peer, sounds):
    return [row for face in (PLAIN, IN_PYTHON, IN_CPP) for row in rows(feature, GENERAL_GOAL, face, [peer], *sounds)]


def post_filter_rows(face, without):
    return rows("The post-filter", None, face, [replace(without, name="the same without")], *ROOMS)


def locating(sound):
    samples = sound.load()
    return partial(unmix.separate(samples, sound.rate, strength=0).model.directions, samples, geometry=sound.positions)


def locating_by(method):
    def locate(sound, samples):
        return directions.peer(method, stft(samples.T, nperseg=512)[2], sound.rate, sound.positions, sound.sources)

    timed = call(f"pyroomacoustics {method}", lambda sound: partial(locate, sound, sound.load()))
    return replace(timed, piece=lambda sound: sound.lasting(30))


def with_geometry(sound):
    with tempfile.NamedTemporaryFile(dir=SCRATCH) as file:
        np.savetxt(file.name, sound.positions)
        return separate(f"--geometry {file.name}").time(sound)


LOCATORS = [locating_by("NormMUSIC"), locating_by("SRP")]

ROWS = [
    *by_every_face("Conversation", CLUSTERING_A_PIECE, CONVERSATIONS),
    *rows("Conversation", GENERAL_GOAL, PLAIN, [CLUSTERING_A_PIECE], Meeting(5, 8, 60)),
    *by_every_face("Tracks", FASTMNMF2, TRACKS),
    *by_every_face("Walkers", FASTMNMF2, WALKS),
    *post_filter_rows(PLAIN, separate("--strength 0")),
    *post_filter_rows(IN_PYTHON, in_python(strength=0)),
    *post_filter_rows(IN_CPP, cpp("library unfiltered {files}")),
    *rows("Directions", 1, python(locating), LOCATORS, *ARRAYS),
    *rows("Directions", 1, cpp("library directions {files}"), LOCATORS, ARRAYS[0]),
    *rows("--geometry", 1 / 1.25, Contender("command", with_geometry), [PLAIN], ARRAYS[0]),
    *(Growth("the default", PLAIN, sounds[1]) for sounds in (CONVERSATIONS, TRACKS, WALKS)),
]
