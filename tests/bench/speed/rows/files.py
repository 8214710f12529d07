"""Starting, reading and writing."""

from functools import partial

import soundfile

from speed.inputs import Nothing, Sound
from speed.options import SCRATCH
from speed.ours import command, cpp, python, unmix
from speed.row import rows
from speed.timing import call, program

FORMATS = {"FLOAT": "float", "PCM_16": "pcm16", "PCM_24": "pcm24", "FLAC": "flac"}


def writing(write):
    def anew(path, samples, sound):
        path.unlink(missing_ok=True)  # To replace a file, unmix waits for the disk.
        write(path, samples, sound)

    return lambda sound: partial(anew, SCRATCH / f"written{sound.files[0].suffix}", sound.load(), sound)


def by_unmix(path, samples, sound):
    unmix.write(path, samples, sound.rate, FORMATS[sound.encoding])


def by_soundfile(path, samples, sound):
    soundfile.write(path, samples, sound.rate, sound.subtype)


SOUNDS = [Sound(2, 2, 120, 48000, encoding=encoding) for encoding in FORMATS]
SOUNDS += [Sound(2, 2, 1), Sound(32, 32, 10, 96000, encoding="PCM_24")]
READ, WRITE = call("soundfile", lambda sound: sound.load), call("soundfile", writing(by_soundfile))
IMPORT = program("import soundfile", "python -c __import__('soundfile')")

ROWS = [
    *rows("Start-up", None, command("--version"), [program("sox", "sox --version")], Nothing()),
    *rows("Start-up", None, program("Python", "python -c __import__('unmix')"), [IMPORT], Nothing()),
    *rows("Reading", 1, python(lambda sound: partial(unmix.read, sound.files)), [READ], *SOUNDS),
    *rows("Reading", 1, cpp("library read {files}"), [READ], SOUNDS[0]),
    *rows("Writing", 1, python(writing(by_unmix)), [WRITE], *SOUNDS),
    *rows("Writing", 1, cpp("library write {files} {out}/written.wav"), [WRITE], SOUNDS[0]),
]
