"""Simulated rooms for the benchmarks, by pyroomacoustics: not the simulator that unmix is tested with."""

from functools import cache

import numpy as np
import pyroomacoustics
from harness import RATE
from scipy.signal import oaconvolve


def circle(microphones: int) -> np.ndarray:
    """x, y and z, by microphones, about the middle of the array."""
    return np.vstack([pyroomacoustics.circular_2D_array([0, 0], microphones, 0, 0.05), np.zeros(microphones)])


@cache
def responses(seats: tuple[tuple[float, float], ...], microphones: int, reverberation: float) -> list:
    """By microphone and then by seat, which is an angle and a distance."""
    size, centre = [6.5, 5.5, 3], np.array([3.1, 2.6, 1.2])
    absorption, order = pyroomacoustics.inverse_sabine(reverberation, size)
    room = pyroomacoustics.ShoeBox(size, RATE, materials=pyroomacoustics.Material(absorption), max_order=min(order, 40))
    room.add_microphone_array(centre[:, None] + circle(microphones))
    for angle, distance in seats:
        room.add_source(centre + distance * np.array([np.cos(angle), np.sin(angle), 0.2]))
    room.compute_rir()
    return room.rir


def record(talkers: np.ndarray, microphones: int, reverberation: float, seed: int, noise_db: float) -> np.ndarray:
    """Talkers x frames, 1 to 2 m from a circle of 5 cm radius with steady hiss, as microphones x frames."""
    random = np.random.default_rng(seed)
    angles = random.uniform(0, 0.5) + np.arange(len(talkers)) * random.uniform(1, 1.3)
    rows = responses(tuple((angle, random.uniform(1, 2)) for angle in angles), microphones, reverberation)
    frames = talkers.shape[1]
    heard = np.array([sum(oaconvolve(h, t)[:frames] for h, t in zip(row, talkers, strict=True)) for row in rows])
    return 0.05 * (heard / heard.std() + 10 ** (noise_db / 20) * random.standard_normal(heard.shape))
