"""Voices, music and noise for make_scenes.py, as they are before any room. Each has unit variance."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.signal import butter, lfilter, resample_poly, sosfilt


def files_in(folders: list[Path]) -> list[Path]:
    return [path for folder in folders for path in sorted(folder.iterdir()) if path.suffix in (".flac", ".ogg", ".wav")]


def normalised(sound: np.ndarray) -> np.ndarray:
    return sound / (sound.std() + 1e-12)


@cache
def load(path: Path, rate: int) -> np.ndarray:
    samples, stored_rate = soundfile.read(path, always_2d=True)
    sound = resample_poly(samples.mean(axis=1), rate, stored_rate)
    return normalised(sosfilt(butter(2, 50, "high", fs=rate, output="sos"), sound))


def without_pauses(voice: np.ndarray, rate: int) -> np.ndarray:
    """Leaves a fifth of a second of each."""
    return normalised(voice[maximum_filter1d(uniform_filter1d(voice**2, rate // 50) > 0.02, rate // 5)])


def recordings(files: list[Path], frames: int, rate: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    """One file after another, in a random order, and then all again at other speeds. A short one is looped."""
    lap = 0
    while files:
        for index in random.permutation(len(files)):
            sound = load(files[index], rate)
            if lap > 0:
                sound = resample_poly(sound, 20, random.choice([17, 18, 19, 21, 22, 23]))
            if random.random() < 0.4:
                sound = without_pauses(sound, rate)
            yield normalised(np.resize(np.roll(sound, random.integers(len(sound))), frames))
        lap += 1


def tune(frames: int, rate: int, beat_seconds: float, random: np.random.Generator) -> np.ndarray:
    """Notes or chords in C major, plucked or held. Tunes with the same beat change their notes together."""
    held, legato, chord = random.random() < 0.5, random.uniform(0.8, 1.5), random.choice([1, 1, 2, 3])
    lowest, slope, ring = random.integers(7, 29), random.uniform(0.6, 1.8), random.uniform(0.15, 0.8)
    vibrato, colour = held * random.uniform(0, 0.012), random.lognormal(0, 0.6, 16)
    sound, start = np.zeros(frames + 4 * rate), 0.0
    while start * rate < frames:
        seconds = beat_seconds * random.choice([0.5, 1, 1, 2, 3])
        times = np.arange(int(min(seconds * legato, 3.5) * rate), dtype=np.float32) / rate
        swell = np.minimum(1, times / (0.06 if held else 0.004)) * np.minimum(1, times[::-1] / 0.05)
        turns = times + np.float32(vibrato / 35) * np.sin(35 * times)
        first = int((start + random.uniform(0, 0.02)) * rate)
        for degree in lowest + random.integers(10) + 2 * np.arange(chord * (random.random() < 0.88)):
            hertz = 32.7 * 2 ** (degree // 7 + [0, 2, 4, 5, 7, 9, 11][degree % 7] / 12 + random.normal(0, 0.002))
            partials = np.arange(1, min(17, 0.45 * rate / hertz), dtype=np.float32)[:, None]
            waves = np.sin(np.float32(2 * np.pi * hertz) * partials * turns)
            if not held:
                waves *= np.exp(-times * np.sqrt(partials) / np.float32(ring))
            note = (colour[: len(partials)] / partials[:, 0] ** slope) @ waves
            sound[first : first + len(times)] += note * swell * random.uniform(0.5, 1)
        start += seconds
    return normalised(normalised(sound[:frames]) + 0.003 * rush(frames, rate, random))


def strokes(frames: int, rate: int, starts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Drums or dishes: three kinds of ringing noise, struck at the given seconds."""
    times, sound = np.arange(rate // 2) / rate, np.zeros(frames + rate)
    kinds = [
        (np.exp(random.uniform(np.log(70), np.log(3000))) * np.array([1, 1.25]), random.uniform(0.01, 0.1))
        for _ in range(3)
    ]
    filters = [butter(1, band, "band", fs=rate) for band, _ in kinds]
    for first in (starts[starts * rate < frames] * rate).astype(int):
        kind = random.integers(3)
        stroke = lfilter(*filters[kind], random.standard_normal(len(times)) * np.exp(-times / kinds[kind][1]))
        sound[first : first + len(times)] += normalised(stroke) * random.lognormal(0, 0.5)
    return normalised(sound[:frames])


def music(frames: int, rate: int, beat_seconds: float, random: np.random.Generator) -> np.ndarray:
    """One instrument, or a whole band as a loudspeaker plays it."""
    sound = tune(frames, rate, beat_seconds, random)
    if random.random() < 0.3:
        drums = strokes(frames, rate, np.arange(0, frames / rate, beat_seconds / 2), random)
        sound += tune(frames, rate, beat_seconds, random) + random.uniform(0.3, 1) * drums
    return normalised(sound)


def rush(frames: int, rate: int, random: np.random.Generator) -> np.ndarray:
    """A steady noise, from a hiss to a rumble."""
    pole = np.exp(-2 * np.pi * np.exp(random.uniform(np.log(60), np.log(2000))) / rate)
    return normalised(lfilter([1], [1, -pole], random.standard_normal(frames)))
