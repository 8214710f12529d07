"""Makes scenes (see scenes.py) of close-miked tracks, and of the rooms that look most like them.

In tracks, each source is within 35 cm of its own microphone. In a room, every source is at least 60 cm from all of
them. The layouts in between suit either method, and are not made. truth.json tells which it is.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import dry_sounds
import numpy as np
from harness import GUITAR, ROOT
from make_scenes import Library, background, draw_path, draw_turns, heading, log_uniform, write_scene
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from simulated_room import Room, unit

TRACKS = {"table": 0.13, "lavaliers": 0.09, "call": 0.07, "band": 0.07, "duo": 0.04}  # Shares of the scenes.
ROOMS = {"wide": 0.3, "ring": 0.15, "pair": 0.15}
UP = np.array([0, 0, 1])

# Microphones, their aims (see simulated_room.py) and sources, from the middle of the table.
Layout = tuple[np.ndarray, np.ndarray, np.ndarray]


def close_layout(kind: str, random: np.random.Generator) -> Layout:
    """Source k has microphone k. An unused one, a boom or the other half of a stereo pair may follow."""
    sources = 2 if kind == "duo" else int(random.choice([2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6]))
    spare = str(random.choice(["none", "unused", "boom", "stereo"], p=[0.76, 0.08, 0.08, 0.08]))
    count = sources + (spare == "unused")
    ring = heading(2 * np.pi * (random.permutation(count) + random.uniform(-0.15, 0.15, count)) / count)
    gap = random.uniform(0.45, 0.8) if kind == "duo" else log_uniform(0.8, 3 if kind == "band" else 2, random)
    seats = ring * gap / 2 / np.sin(np.pi / count) * random.uniform(0.9, 1.1, (count, 1))
    if kind == "lavaliers":
        ways, metres, aim = -UP - 0.2 * ring, random.uniform(0.15, 0.3, (count, 1)), 0
    else:
        ways = random.normal(0, 0.4, (count, 3)) + (np.cross(ring, UP) if kind == "duo" else -ring) - 0.3 * UP
        metres = np.minimum(log_uniform(0.06, 0.28, random) * random.uniform(0.75, 1.25, (count, 1)), gap / 3)
        aim = random.choice([0, 0.5, 0.5, 0.63])
    microphones, aims = seats + unit(ways) * metres, -unit(ways) * aim
    if spare == "boom":
        microphones, aims = np.vstack([microphones, 0.6 * UP]), np.vstack([aims, -0.5 * UP])
    if spare == "stereo" and kind != "call":  # A call has its loudspeaker on one microphone alone.
        microphones, aims = np.vstack([microphones, microphones[0] + 0.05 * UP]), np.vstack([aims, aims[0]])
    return microphones, aims, seats[:sources]


def room_layout(kind: str, random: np.random.Generator) -> Layout:
    count = int(random.choice({"wide": [2, 2, 2, 3, 3, 4, 4, 6], "ring": [3, 4, 4, 6, 8], "pair": [2]}[kind]))
    width = random.uniform(0.4, 1.2) if kind == "wide" else log_uniform(0.02, 0.7 if kind == "ring" else 0.4, random)
    in_line = count == 2 or (kind == "wide" and random.random() < 0.5)
    places = (
        np.linspace(1, -1, count)[:, None] * [1, 0, 0] if in_line else heading(np.arange(count) * 2 * np.pi / count)
    )
    aim = random.choice([0, 0, 0.5]) if kind == "wide" else random.uniform(0.3, 1 if kind == "pair" else 0.65)
    aims = aim * unit(places + in_line * random.uniform(0.05, 1.2) * np.array([0, 1, 0]))
    microphones, sources = places * width / 2, int(random.choice([1, 2, 2, 2, 2, 3, 3, 3, 4, 5]))
    while True:
        angles = 2 * np.pi * (random.random() + (np.arange(sources) + random.uniform(-0.3, 0.3, sources)) / sources)
        metres = random.uniform(0.7, 1.7) * random.uniform(0.8, 1.25, (sources, 1)) + width / 4
        seats = heading(angles * random.choice([1, 1, 0.5])) * metres + UP * random.uniform(0, 0.45)
        if np.linalg.norm(seats[:, None] - microphones, axis=2).min() >= 0.6:
            return microphones, aims, seats


def draw_sounds(
    kind: str, sources: int, frames: int, rate: int, library: Library, random: np.random.Generator
) -> tuple[np.ndarray, Iterator[np.ndarray]]:
    """Each source before any room, and more voices for a crowd."""
    talk, beat = dry_sounds.recordings(library.voices, frames, rate, random), random.uniform(0.3, 0.7)
    played = dry_sounds.recordings(library.music, frames, rate, random)
    is_music = kind in ("band", "duo") or (kind in ROOMS and random.random() < 0.12)
    sounds = [next(talk) for _ in range(int(random.random() < 0.6) if is_music else sources)]
    if is_music and len(sounds) < sources and random.random() < 0.5:
        sounds.append(next(played))
    if is_music and len(sounds) + 1 < sources and random.random() < 0.5:
        sounds.append(dry_sounds.strokes(frames, rate, np.arange(0, frames / rate, beat / 2), random))
    sounds += [dry_sounds.tune(frames, rate, beat, random) for _ in range(sources - len(sounds))]
    turns = draw_turns(sources, frames, rate, random) if not is_music and random.random() < 0.7 else 1
    return np.array(sounds) * turns * 10 ** (random.normal(0, 2.5, (sources, 1)) / 20), talk


def delayed(sound: np.ndarray, seconds: float, rate: int) -> np.ndarray:
    return np.pad(sound, (int(seconds * rate), 0))[: len(sound)]


def draw_gains(mix: np.ndarray, rate: int, is_tracks: bool, random: np.random.Generator) -> np.ndarray:
    """Unequal ones, and on tracks sometimes a compressor's."""
    gains = 10 ** (random.normal(0, random.choice([0.5, 4]), (len(mix), 1)) / 20)
    if is_tracks and random.random() < 0.15:
        span = int(log_uniform(0.05, 0.8, random) * rate)
        envelope = uniform_filter1d(maximum_filter1d(abs(mix), span), span) / mix.std(axis=1, keepdims=True)
        gains = gains * np.maximum(envelope, random.uniform(1, 2.5)) ** -random.uniform(0.4, 0.8)
    return gains


def render(kind: str, library: Library, rate: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The microphones, and each source as its own microphone hears it, or else the first."""
    is_tracks = kind in TRACKS
    microphones, aims, seats = (close_layout if is_tracks else room_layout)(kind, random)
    size = np.maximum(random.uniform([4.5, 4.5, 2.5], [9, 7, 3.5]), 2.4 * abs(seats).max(axis=0) + 1)
    centre = np.r_[size[:2] * random.uniform(0.46, 0.54, 2), random.uniform(0.8, 1.3)]
    room = Room(size, log_uniform(0.15, 0.75, random), centre + microphones, aims, rate)
    seconds = log_uniform(6, 24, random) + len(seats)
    frames, movement = int(seconds * rate), "sway" if random.random() < 0.15 else "still"
    sounds, crowd = draw_sounds(kind, len(seats), frames, rate, library, random)
    paths = [draw_path(room, centre + seat, movement, seconds, random) for seat in seats]
    images = np.array([room.record(*each, random) for each in zip(sounds, paths, strict=True)])
    last = len(seats) - 1
    if kind == "call":  # The last track is played from a loudspeaker near the first microphone, late and loud.
        loudspeaker = room.microphones[0] + unit(random.standard_normal(3)) * random.uniform(0.3, 0.7)
        spill = delayed(room.record(sounds[last], loudspeaker, random)[0], log_uniform(0.02, 0.5, random), rate)
        images[last, 0] = spill * images[0, 0].std() / spill.std() * 10 ** (random.uniform(-12, 6) / 20)
    if (kind == "call" and random.random() < 0.7) or (kind == "band" and random.random() < 0.3):  # It comes by cable.
        images[:last, last] = 0
    mix = images.sum(axis=0)
    level = mix.std()
    if random.random() < 0.4:
        noise = background(room, "rush", 3 * rate, crowd, library, random)
        noise_db = random.uniform(8, 35) + 12 * is_tracks
        mix += np.tile(noise, frames // (3 * rate) + 1)[:, :frames] * level / noise.std() * 10 ** (-noise_db / 20)
    mix += random.standard_normal(mix.shape, np.float32) * level * 10 ** (-random.uniform(40, 70) / 20)
    accident = random.random()
    if not is_tracks and accident < 0.06:  # One microphone is late, as over a radio link.
        mix[-1] = delayed(mix[-1], log_uniform(0.03, 0.4, random), rate)
    elif not is_tracks and accident < 0.12:  # Someone handles it.
        starts = random.uniform(0, seconds - 2) + random.uniform(0, 1.5, 6)
        mix[-1] += dry_sounds.strokes(frames, rate, starts, random) * level * random.uniform(0.3, 1.5)
    elif is_tracks and accident < 0.15:  # A wireless microphone is a little late.
        images[0, 0], mix[0] = (delayed(sound, 0.003 + accident / 10, rate) for sound in (images[0, 0], mix[0]))
    elif is_tracks and accident < 0.21:  # The desk's limited mix comes too.
        mix = np.vstack([mix, level * np.tanh(mix.sum(axis=0) / level / 4)])
    gains, own = draw_gains(mix, rate, is_tracks, random), np.arange(len(seats)) * is_tracks
    return mix * gains, images[np.arange(len(seats)), own] * gains[own]


if __name__ == "__main__":
    shares = TRACKS | ROOMS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rate", type=int, default=8000)
    parser.add_argument("--kinds", nargs="+", choices=list(shares), default=list(shares))
    for name in ("voices", "music"):
        parser.add_argument(f"--{name}", type=Path, nargs="+", default=[], metavar="FOLDER")
    arguments = parser.parse_args()
    voices = [path for path in dry_sounds.files_in(arguments.voices or [ROOT / "samples"]) if path.resolve() != GUITAR]
    library = Library(voices, dry_sounds.files_in(arguments.music) or [GUITAR], [])
    for number in range(arguments.count):
        random = np.random.default_rng([arguments.seed, number])
        while (kind := str(random.choice(list(shares), p=list(shares.values())))) not in arguments.kinds:
            pass
        # Tracks often come as a file each, and the microphones of a room seldom do.
        told = {"tracks": kind in TRACKS, "separate_files": random.random() < (0.5 if kind in TRACKS else 0.03)}
        folder = arguments.out / f"{kind}_{arguments.seed}_{number}"
        write_scene(folder, *render(kind, library, arguments.rate, random), arguments.rate, told)
