"""The default method, from files to files and in memory, and the options that add to its time."""

import json

from speed.inputs import CLOCKS, Batch, Meeting, Podcast, Room, Sound
from speed.ours import IN_CPP, IN_PYTHON, PLAIN, command, cpp, in_python, separate
from speed.peers import CLUSTERING, CLUSTERING_A_PIECE, FASTMNMF2, SOX
from speed.row import GENERAL_GOAL, Growth, on_other_machines, rows
from speed.rows.ica import WHOLE_COMMANDS
from speed.timing import on_cores


def drift_error(_sound, printed, _out):
    found = [track["drift_ppm"] for track in json.loads(printed)["inputs"]]
    return f"drift off by {max(abs(a - b) for a, (b, _) in zip(found, CLOCKS, strict=True)):.2f} ppm"


TOLD, ALIGNING = separate("-n {sources}"), separate("--json", drift_error)
EACH = command("separate --each {files} -o {out}")
ROOMS = [
    Room(2, 2, 12),
    Room(2, 2, 1),
    Room(2, 2, 60),
    Room(2, 2, 12, 8000),
    Room(2, 2, 12, 44100, music=True),
    Room(2, 2, 6, 96000),
    Room(3, 3, 8, 48000),
    Room(4, 4, 12),
    Room(2, 8, 12),
    Room(3, 32, 6),
]
GAINS = [Sound(2, 2, 1), Sound(2, 2, 10), Sound(4, 4, 30, 96000, music=True), Sound(8, 8, 60), Sound(32, 32, 10)]
PODCAST = Podcast(3, 3, 1200, 48000, encoding="PCM_24")
LONG = [Room(2, 2, 600), Sound(8, 8, 3600, encoding="PCM_16")]
MEETING = Meeting(5, 4, 3600, 48000, encoding="PCM_16")
IN_ROOMS = rows("Default, room", 60, TOLD, [FASTMNMF2], *ROOMS)

ROWS = [
    *IN_ROOMS,
    *on_other_machines(IN_ROOMS[0]),
    *rows("Default, room, without -n", 60, PLAIN, [FASTMNMF2], ROOMS[0], ROOMS[1], *ROOMS[-3:]),
    *rows("Default, few microphones", GENERAL_GOAL, TOLD, [CLUSTERING, FASTMNMF2], Room(3, 2, 12), Room(4, 3, 6)),
    *rows("Default, an hour of conversation", 400, PLAIN, [CLUSTERING_A_PIECE], MEETING),
    *rows("Default, gains", 6, TOLD, WHOLE_COMMANDS, *GAINS),
    *rows("Default, gains", 6, PLAIN, WHOLE_COMMANDS, GAINS[3]),
    *rows("Default, long", 1 / 15, ALIGNING, [SOX], PODCAST),
    *rows("Default, long", 1 / 15, PLAIN, [SOX], *LONG),
    *rows("Python beside C++", 1 / 1.1, IN_PYTHON, [IN_CPP], GAINS[1], ROOMS[0]),
    *rows(
        "Python beside C++, fastica", 1 / 1.1, in_python(method="fastica"), [cpp("library fastica {files}")], GAINS[1]
    ),
    *rows("--report", 1 / 1.25, separate("--report"), [PLAIN], LONG[0], Room(3, 3, 30, 48000)),
    *rows("--dereverb", None, separate("--dereverb"), [PLAIN], ROOMS[0], Room(2, 8, 12)),
    *rows("--each", 1.8, on_cores(2, EACH), [on_cores(1, EACH)], Batch(2, 2, 1)),
    Growth("the default", TOLD, Room(2, 2, 10)),
    Growth("the default", TOLD, Room(2, 2, 60)),
    Growth("the default", TOLD, Room(3, 2, 120)),
    Growth("the default", PLAIN, MEETING),
    Growth("the default", ALIGNING, PODCAST),
    *(Growth("the default", PLAIN, sound) for sound in LONG),
]
