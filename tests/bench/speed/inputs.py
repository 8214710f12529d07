"""What is timed on. Each input has `files`, made when first asked for, and says what it is."""

import tempfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import dry_sounds
import harness
import numpy as np
import rooms
import soundfile
from harness import RATE
from make_walks import make_walk
from scipy.signal import fftconvolve, resample, stft

from speed.options import SCRATCH, options

SEED = 4711
LOOP_SECONDS = 120  # A longer sound repeats.
CLOCKS = [(0, 0.0), (50, 2.3), (-25, 0.7)]  # Of separate recorders: ppm fast, and seconds late.


class Input:
    @property
    def files(self) -> list[Path]:
        return files_of(self)

    def write(self, folder: Path) -> None:
        raise NotImplementedError


@cache
def files_of(source: Input) -> list[Path]:
    folder = Path(tempfile.mkdtemp(dir=SCRATCH))
    source.write(folder)
    return sorted(folder.iterdir())


@dataclass(frozen=True)
class Nothing(Input):
    def __str__(self) -> str:
        return "none"

    def write(self, folder: Path) -> None:
        pass


@dataclass(frozen=True)
class Sound(Input):
    """Sources mixed by gains: the base of the other sounds."""

    sources: int
    channels: int
    seconds: int
    rate: int = RATE
    music: bool = False
    encoding: str = "FLOAT"  # As soundfile names it, or FLAC.
    place = "by gains"

    def __str__(self) -> str:
        duration = f"{self.seconds} s" if self.seconds < 120 else f"{self.seconds // 60} min"
        what = f"{self.sources} {'guitars' if self.music else 'talkers'} {self.place}"
        encoding = "" if self.encoding == "FLOAT" else f", {self.encoding}"
        return f"{what}, {self.channels} ch, {duration}, {self.rate / 1000:g} kHz{encoding}"

    @property
    def subtype(self) -> str:
        return "PCM_24" if self.encoding == "FLAC" else self.encoding

    def lasting(self, seconds: int) -> "Sound":
        return replace(self, seconds=seconds)

    def dry(self) -> np.ndarray:
        """One loop of the sources at RATE, as sources x frames."""
        seconds = min(self.seconds, LOOP_SECONDS)
        if self.music:
            return harness.sounds([harness.GUITAR], self.sources, seconds)
        return harness.speech(self.sources, seconds, options.audio)

    def gains(self) -> np.ndarray:
        shape = (self.channels, self.sources)
        return (np.random.default_rng(SEED).uniform(0.1, 0.9, shape) + np.eye(*shape)) * 0.05 / self.sources**0.5

    def heard(self) -> np.ndarray:
        return self.gains() @ self.dry()

    def load(self) -> np.ndarray:
        """As frames x channels."""
        return soundfile.read(self.files[0], dtype="float32")[0]

    def write(self, folder: Path) -> None:
        self.record(self.heard(), folder / ("sound.flac" if self.encoding == "FLAC" else "sound.wav"))

    def record(self, loop: np.ndarray, path: Path, ppm: float = 0, late: float = 0) -> None:
        frames = round(loop.shape[1] * self.rate / RATE * (1 + ppm * 1e-6))
        loop = loop if frames == loop.shape[1] else resample(loop, frames, axis=1)
        loop = np.ascontiguousarray(np.roll(loop, -round(late * self.rate), axis=1).T, np.float32)
        left = round((self.seconds - late) * self.rate)
        with soundfile.SoundFile(path, "w", self.rate, loop.shape[1], self.subtype) as file:
            for first in range(0, left, len(loop)):
                file.write(loop[: left - first])


class Room(Sound):
    place = "in a room"

    def heard(self) -> np.ndarray:
        return rooms.record(self.dry(), self.channels, 0.4, SEED, noise_db=-50)


class Meeting(Sound):
    """Talkers who take turns of 6 s round an array, of which the last second overlaps the next."""

    place = "taking turns"

    def heard(self) -> np.ndarray:
        talkers = self.dry()
        since = (np.arange(talkers.shape[1]) / RATE - 5 * np.arange(self.sources)[:, None]) % (5 * self.sources)
        return rooms.record(talkers * (since < 6), self.channels, 0.4, SEED, noise_db=-30)

    @property
    def positions(self) -> np.ndarray:
        return rooms.circle(self.channels).T


class Walk(Sound):
    """Two talkers who walk as they talk, on 2 or 4 microphones. It repeats after 16 s."""

    place = "who walk"

    def heard(self) -> np.ndarray:
        return walk(self.channels)


@cache
def walk(channels: int) -> np.ndarray:
    voices = [
        path for path in dry_sounds.files_in([options.audio or harness.ROOT / "samples"]) if path != harness.GUITAR
    ]
    heard = make_walk("both", {2: 0, 4: 2}[channels], voices, np.random.default_rng(SEED))[0]
    return 0.05 * heard / heard.std()


class Tracks(Sound):
    """Talkers who take turns, each with a microphone of their own."""

    place = "on own tracks"

    def heard(self) -> np.ndarray:
        random = np.random.default_rng(SEED)
        talkers = 0.02 * self.dry()
        turns = np.arange(talkers.shape[1]) // (5 * RATE) % self.sources
        microphones = random.normal(0, 1e-5, talkers.shape)
        for talker, microphone in np.ndindex(self.sources, self.channels):
            response = 0.006 * random.standard_normal(4000) * np.exp(-np.arange(4000) / 700)
            delay = 8 if talker == microphone else random.integers(50, 90)
            response[: delay + 1] = [0] * delay + [1 if talker == microphone else 0.2]
            microphones[microphone] += fftconvolve(talkers[talker] * (turns == talker), response)[: len(turns)]
        return microphones


class Podcast(Tracks):
    """The same on a drifting recorder for each."""

    place = "on own recorders"

    def write(self, folder: Path) -> None:
        for index, (track, clock) in enumerate(zip(self.heard(), CLOCKS, strict=False)):
            self.record(track[np.newaxis], folder / f"{index}.wav", *clock)


class Estimates(Sound):
    """Two files: leaky, noisy estimates of the sources, and the truth."""

    place = "and estimates"
    estimates = property(lambda self: self.files[0])
    truth = property(lambda self: self.files[1])

    def write(self, folder: Path) -> None:
        random, truth = np.random.default_rng(SEED), 0.05 * self.dry()
        leaky = random.normal(np.eye(self.sources), 0.05) @ truth
        self.record(random.normal(leaky, 1e-3), folder / "estimates.wav")
        self.record(truth, folder / "truth.wav")


class Batch(Room):
    """60 short recordings."""

    place = "in each of 60 files"

    def write(self, folder: Path) -> None:
        heard, frames = self.lasting(20).heard(), self.seconds * RATE
        for index, first in enumerate(np.linspace(0, heard.shape[1] - frames, 60, dtype=int)):
            self.record(heard[:, first : first + frames], folder / f"{index}.wav")


@dataclass(frozen=True)
class Echoes(Input):
    """The spectra of an echoing room, and how many taps to predict its echo with."""

    channels: int
    seconds: int
    taps: int
    bins = 385
    delay = 2

    def __str__(self) -> str:
        return f"spectra, {self.channels} ch, {self.seconds} s, {self.taps} taps"

    def write(self, folder: Path) -> None:
        heard = rooms.record(harness.speech(2, self.seconds, options.audio), self.channels, 0.6, SEED, noise_db=-30)
        spectra = stft(heard, window="cosine", nperseg=2 * (self.bins - 1))[2]
        np.ascontiguousarray(spectra / spectra.std(), np.complex64).tofile(folder / "spectra")

    def load(self, file: Path | None = None) -> np.ndarray:
        """As bins x channels x frames."""
        spectra = np.fromfile(file or self.files[0], np.complex64).reshape(self.channels, self.bins, -1)
        return np.ascontiguousarray(spectra.transpose(1, 0, 2))


@dataclass(frozen=True)
class Table(Input):
    """Five classes of samples, with 30 directions of falling variance over white noise."""

    samples: int
    features: int
    components: int | None = None
    dtype: str = "float64"

    def __str__(self) -> str:
        return f"{self.samples} x {self.features} {self.dtype}" + (f" to {self.components}" if self.components else "")

    def labels(self) -> np.ndarray:
        return np.arange(self.samples) % 5

    def write(self, folder: Path) -> None:
        normal = np.random.default_rng(SEED).standard_normal
        data = normal((self.samples, self.features)) + normal((5, self.features))[self.labels()]
        data += normal((self.samples, 30)) / np.arange(1, 31) @ normal((30, self.features))
        np.save(folder / "table.npy", data.astype(self.dtype))

    def load(self) -> np.ndarray:
        return np.load(self.files[0])
