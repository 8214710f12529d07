"""Live separation, beside the time that the sound itself takes."""

from speed.inputs import Meeting, Room
from speed.ours import command, cpp, python, unmix
from speed.peers import REAL_TIME
from speed.row import Growth, rows


def in_blocks(sound):
    def job():
        live = unmix.LiveSeparator(sound.channels, sound.rate, sources=sound.sources, deterministic=True)
        for first in range(0, len(samples), 256):
            live.process(samples[first : first + 256])

    samples = sound.load()
    return job


def at_worst(what):
    return cpp(f"live {what} {{files}} {{sources}}", lambda *_: f"were every {what} so slow")


ON_A_FILE = command("live --input {files} -n {sources} -o {out}")
STEREO, ARRAY, TURNS = Room(2, 2, 12), Room(2, 4, 12, 48000), Meeting(3, 2, 30)

ROWS = [
    *rows("Live, on a file", 1, ON_A_FILE, [REAL_TIME], STEREO, ARRAY, TURNS),
    *rows("Live, on a file", 1, python(in_blocks), [REAL_TIME], STEREO, TURNS),
    *rows("Live, with events", 1, command("live --input {files} --json"), [REAL_TIME], TURNS),
    *rows("Live, slowest round on one core", 1, at_worst("round"), [REAL_TIME], ARRAY, Room(3, 8, 12)),
    *rows("Live, 99.9th-percentile block", 10, at_worst("block"), [REAL_TIME], ARRAY),
    Growth("live", cpp("live stream {files} {sources}"), Room(2, 4, 120, encoding="PCM_16")),
]
