"""What goes wrong while people record. Each takes microphones x frames and the truth, and changes them in place."""

import io
from collections.abc import Callable

import dry_sounds
import numpy as np
import soundfile
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, sosfilt

Accident = Callable[[np.ndarray, np.ndarray, int, np.random.Generator], None]


def stretch(frames: int, seconds: float, rate: int, random: np.random.Generator) -> slice:
    length = min(int(seconds * rate), frames // 4)
    first = random.integers(frames - length)
    return slice(first, first + length)


def clipping(mix: np.ndarray, _truth: np.ndarray, _rate: int, random: np.random.Generator) -> None:
    ceiling = np.quantile(abs(mix), 1 - random.uniform(0.0005, 0.004))
    mix[:] = mix.clip(-ceiling, ceiling)


def knocks(mix: np.ndarray, _truth: np.ndarray, rate: int, random: np.random.Generator) -> None:
    """On the table, so that every microphone hears them."""
    level, times = mix.std(), np.arange(rate // 4) / rate
    for first in random.integers(mix.shape[1] - len(times), size=random.integers(1, 4)):
        thud = sosfilt(butter(2, 300, fs=rate, output="sos"), random.standard_normal((len(mix), len(times))))
        mix[:, first : first + len(times)] += dry_sounds.normalised(thud * np.exp(-times / 0.04)) * level * 3


def dropout(mix: np.ndarray, _truth: np.ndarray, rate: int, random: np.random.Generator) -> None:
    mix[random.integers(1, len(mix)), stretch(mix.shape[1], random.uniform(0.1, 2), rate, random)] = 0


def hum(mix: np.ndarray, _truth: np.ndarray, rate: int, random: np.random.Generator) -> None:
    harmonics = np.arange(1, 12, 2)[:, None]
    waves = np.sin(2 * np.pi * random.choice([50, 60]) * harmonics * np.arange(mix.shape[1]) / rate) / harmonics
    mix += waves.sum(axis=0) * random.uniform(0.05, 0.3, (len(mix), 1)) * mix.std()


def wind(mix: np.ndarray, _truth: np.ndarray, rate: int, random: np.random.Generator) -> None:
    gust = mix[random.integers(len(mix)), stretch(mix.shape[1], random.uniform(1, 3), rate, random)]
    rumble = sosfilt(butter(2, 150, fs=rate, output="sos"), random.standard_normal(len(gust)))
    gust += dry_sounds.normalised(rumble) * np.hanning(len(gust)) * mix.std() * 2


def miswiring(mix: np.ndarray, _truth: np.ndarray, _rate: int, random: np.random.Generator) -> None:
    """One microphone is turned down, and may be inverted."""
    mix[random.integers(1, len(mix))] *= random.choice([-1, 1]) * 10 ** -random.uniform(0.3, 1)


def automatic_gain(mix: np.ndarray, truth: np.ndarray, rate: int, _random: np.random.Generator) -> None:
    power = uniform_filter1d((mix**2).mean(axis=0), rate)
    gain = (power / power.mean() + 0.05) ** -0.35
    mix *= gain
    truth *= gain


def lossy_coding(mix: np.ndarray, _truth: np.ndarray, rate: int, _random: np.random.Generator) -> None:
    stored, peak = io.BytesIO(), 2 * abs(mix).max()
    with soundfile.SoundFile(stored, "w", rate, len(mix), format="OGG", compression_level=0.3) as file:
        for first in range(0, mix.shape[1], rate):  # The Vorbis encoder overflows its stack on a long block.
            file.write(mix[:, first : first + rate].T / peak)
    stored.seek(0)
    mix[:] = soundfile.read(stored)[0].T * peak


ACCIDENTS: list[Accident] = [clipping, knocks, dropout, hum, wind, miswiring, automatic_gain, lossy_coding]
