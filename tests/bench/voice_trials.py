"""Measures how well the built library recognises voices from other seats, through measured impulse responses.

Each voice is cut into pieces, each piece is heard from a seat with noise 15 to 35 dB down, and every two pieces from
different seats of a room are a trial.
"""

import subprocess
from collections.abc import Sequence
from pathlib import Path

import harness
import numpy as np
import soundfile
from harness import RATE
from scipy import fft
from scipy.signal import oaconvolve, resample_poly

MEL = np.linspace(0, 1, 64)  # Colours are decibels at these shares of the mel scale.
THRESHOLD = 3


def read(path: Path) -> np.ndarray:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return resample_poly(samples[:, 0], RATE, rate)


def mel_of(hertz: np.ndarray) -> np.ndarray:
    return np.log1p(hertz / 700) / np.log1p(RATE / 2 / 700)


def coloured(sound: np.ndarray, colour: np.ndarray) -> np.ndarray:
    size = fft.next_fast_len(len(sound), real=True)
    gains = 10 ** (np.interp(mel_of(fft.rfftfreq(size, 1 / RATE)), MEL, colour) / 20)
    return fft.irfft(fft.rfft(sound, size) * gains, size)[: len(sound)].astype(np.float32)


def ripple(random: np.random.Generator, decibels: float) -> np.ndarray:
    """A smooth random colour."""
    terms = np.arange(1, 9)
    return decibels * (random.normal(size=len(terms)) / terms) @ np.cos(np.pi * np.outer(terms, MEL))


class Microphone:
    """One microphone in one room, with its own colour and noise."""

    def __init__(self, responses: Sequence[np.ndarray], random: np.random.Generator) -> None:
        colour = ripple(random, 3)
        self.responses = [coloured(np.pad(response, 64), colour) for response in responses]
        self.noise = coloured(random.normal(size=2**20), colour - random.uniform(0, 25) * MEL + ripple(random, 3))
        self.noise *= 10 ** (-random.uniform(18, 32) / 20) / self.noise.std()
        self.random = random

    def hear(self, speech: np.ndarray, seat: int) -> np.ndarray:
        heard = oaconvolve(speech, self.responses[seat])[: len(speech)]
        start = self.random.integers(len(self.noise) - len(heard))
        level = heard.std() * 10 ** (self.random.uniform(-3, 3) / 20)
        return heard / level + self.noise[start : start + len(heard)]


def ask(build: Path, words: Sequence[object], pieces: Sequence[np.ndarray] = ()) -> np.ndarray:
    """Runs voiceprint.cpp."""
    given = b"".join(np.uint32(len(piece)).tobytes() + piece.astype(np.float32).tobytes() for piece in pieces)
    printed = subprocess.check_output([build / "bench_voiceprint", *map(str, words)], input=given)
    return np.frombuffer(printed, np.float32)


def table(first: str) -> harness.Table:
    found = [f"Found at odds of {THRESHOLD}, %", "False there, %"]
    return harness.Table(first, "Same", "Different", "EER, %", "Found at 1% false, %", *found, "Cllr")


def figures(odds: np.ndarray, same: np.ndarray) -> list[object]:
    """For `table`. Cllr is the cost of believing the odds, in bits: 0 if they are perfect, and 1 if all are 0."""
    true, false = np.sort(odds[same]), np.sort(odds[~same])
    passed = 1 - np.searchsorted(false, true) / len(false)
    equal_error = np.maximum(passed, np.arange(len(true)) / len(true)).min()
    shares = [equal_error, np.mean(true > np.quantile(false, 0.99)), *(np.mean(x > THRESHOLD) for x in (true, false))]
    cost = (np.logaddexp(0, -true).mean() + np.logaddexp(0, false).mean()) / np.log(4)
    return [len(true), len(false), *(100 * float(share) for share in shares), float(cost)]


def trials(build: Path, voices: list[np.ndarray], room: list[np.ndarray], seconds: float, rate: int, seed: int):
    """The odds of each trial, and whether it is of one person."""
    random = np.random.default_rng(seed)
    microphone, length = Microphone(room, random), int(seconds * RATE)
    pieces, labels = [], []
    for person, voice in enumerate(voices):
        count = min(len(voice) // length, len(room))
        starts = np.linspace(0, len(voice) - length, count).astype(int)
        for start, seat in zip(starts, random.permutation(len(room)), strict=False):
            pieces.append(resample_poly(microphone.hear(voice[start : start + length], seat), rate, RATE))
            labels.append((person, seat))
    same, one_seat = np.equal(*np.array(labels)[np.array(np.tril_indices(len(pieces), -1))]).T
    return ask(build, ["odds", rate], pieces)[~one_seat], same[~one_seat]


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("voices", type=Path, nargs="+", help="a file for each person")
    parser.add_argument("--room", type=Path, nargs="+", action="append", required=True, help="a file for each seat")
    parser.add_argument("--seconds", type=float, nargs="+", default=[3, 6, 12, 20], help="of each piece")
    parser.add_argument("--rate", type=int, default=RATE)
    arguments = parser.parse_args()
    voices = [read(path) for path in arguments.voices]
    rooms = [[read(path) for path in paths] for paths in arguments.room]
    results = table("Seconds")
    for seconds in arguments.seconds:
        found = [trials(arguments.build, voices, room, seconds, arguments.rate, n) for n, room in enumerate(rooms)]
        results.row(seconds, *figures(*map(np.concatenate, zip(*found, strict=True))))
