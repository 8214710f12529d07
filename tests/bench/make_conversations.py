"""Makes conversations with ground truth (see scenes.py). The same seed and voices give the same scenes.

Two to twelve people take turns round a recorder, overlap, and sway. One may hold the floor, say very little, be
quiet, or change seat and come back, and a machine, dishes or music may join in. With --confusable the first two
sit mirrored about a stereo pair, or in line. With --overlapping two or three often talk at once, and have a
microphone each. truth.json has the conditions and each talker's turns.
"""

import argparse
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import dry_sounds
import numpy as np
from harness import GUITAR, ROOT
from make_scenes import Library, background, heading, log_uniform, write_scene
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import uniform_filter1d
from simulated_room import PATH_RATE, Room

Turns = list[list[list[float]]]  # For each talker, pairs of seconds.
TWISTS = {
    "plain": 0.12,
    "long": 0.02,
    "lecture": 0.06,
    "rare": 0.14,
    "quiet": 0.1,
    "move": 0.06,
    "back": 0.04,
    "machine": 0.16,
    "dishes": 0.16,
    "music": 0.14,
}
INTRUSIONS = ["machine", "dishes", "music"]
CONFUSABLE = ["mirrored", "inline"]


@dataclass
class Conditions:
    twist: str
    microphones: int
    sources: int
    seconds: float
    reverberation_seconds: float
    width_metres: float
    sway_metres: float
    noise: str
    noise_db: float
    overlap: float = 0  # If not 0, about the share of each turn that the next one overlaps.


def draw_conditions(random: np.random.Generator) -> Conditions:
    twist, microphones = str(random.choice(list(TWISTS), p=list(TWISTS.values()))), random.choice([2, 2, 2, 3, 4, 4, 6])
    sources = random.integers(2, 6) if microphones == 2 or twist != "plain" else random.choice([2, 3, 4, 5, 7, 12])
    return Conditions(
        twist=twist,
        microphones=int(microphones),
        sources=int(sources),
        seconds=round(sources * random.uniform(12, 24) * {"move": 1.5, "back": 2, "long": 7}.get(twist, 1)),
        reverberation_seconds=log_uniform(0.2, 0.8, random),
        width_metres=log_uniform(0.04, 0.4, random),
        sway_metres=log_uniform(0.005, 0.04, random),
        noise=str(random.choice(["rush", "babble"])),
        noise_db=-random.uniform(20 if twist == "quiet" else 10, 35),
    )


def made_confusable(conditions: Conditions, random: np.random.Generator) -> Conditions:
    sources = int(random.integers(2, 5))
    return replace(
        conditions,
        twist=str(random.choice(CONFUSABLE, p=[0.7, 0.3])),
        microphones=2,
        sources=sources,
        seconds=round(sources * random.uniform(12, 24)),
        reverberation_seconds=log_uniform(0.15, 0.5, random),
    )


def made_overlapping(conditions: Conditions, random: np.random.Generator) -> Conditions:
    return replace(
        conditions,
        twist="overlapping",
        sources=int(random.integers(2, min(conditions.microphones, 3) + 1)),
        seconds=round(log_uniform(20, 70, random)),
        sway_metres=log_uniform(0.001, 0.04, random),
        noise_db=-random.uniform(12, 45),
        overlap=random.uniform(0.05, 0.45),
    )


def draw_turns(conditions: Conditions, random: np.random.Generator) -> Turns:
    """Everyone speaks in each round, but the last talker of a rare scene. Some throw in a word."""
    turns: Turns = [[] for _ in range(conditions.sources)]
    now = random.uniform(0, 1)

    def speak(talker: int, start: float, seconds: float) -> None:
        if start < conditions.seconds - 1 and (not turns[talker] or turns[talker][-1][1] < start - 0.3):
            turns[talker].append([start, min(start + seconds, conditions.seconds)])

    while now < conditions.seconds:
        for talker in random.permutation(conditions.sources):
            is_rare = conditions.twist == "rare" and talker == conditions.sources - 1
            if is_rare and turns[talker]:
                continue
            seconds = random.uniform(3.5, 6) if is_rare else log_uniform(2, 8, random)
            seconds *= 5 if conditions.twist == "lecture" and talker == 0 else 1
            speak(talker, now, seconds)
            if seconds > 4 and not is_rare and random.random() < 0.4:
                other = random.integers(conditions.sources - (conditions.twist == "rare"))
                speak(other, now + random.uniform(1, seconds - 2), random.uniform(0.4, 1.2))
            if conditions.overlap:
                now += seconds * (1 - conditions.overlap * random.uniform(0.5, 1.5))
            else:
                now += seconds + random.uniform(-0.3 * min(seconds, 4), 1)
    return turns


def in_turns(voice: np.ndarray, turns: list[list[float]], frames: int, rate: int) -> np.ndarray:
    gate, track = np.zeros(frames), np.zeros(frames)
    for start, end in turns:
        gate[int(start * rate) : int(end * rate)] = 1
    track[gate > 0] = np.resize(voice, int(gate.sum()))
    return track * np.maximum(0, 2 * uniform_filter1d(gate, rate // 25) - 1)


def draw_table(conditions: Conditions, rate: int, random: np.random.Generator) -> tuple[Room, np.ndarray]:
    """The room with its microphones, and a seat for each talker and one to spare."""
    count, seats = conditions.microphones, conditions.sources + 1
    size = random.uniform([4.5, 4.5, 2.5], [9, 7, 3.3])
    centre = np.r_[size[:2] * random.uniform(0.45, 0.55, 2), random.uniform(0.75, 1)]
    ring = heading(random.uniform(0, 2 * np.pi) + 2 * np.pi * np.arange(count) / count)
    aims = ring * 0.4 * (random.random() < 0.2)
    angles = 2 * np.pi * (random.permutation(seats) + random.uniform(-0.2, 0.2, seats)) / seats
    places = centre + heading(angles) * random.uniform(0.7, 1.9, (seats, 1)) + [0, 0, 0.4]
    if conditions.twist in CONFUSABLE:
        near = heading(angles)[0] * random.uniform(0.6, 1)
        mirrored, up = 2 * (near @ ring[0]) * ring[0] - near, np.array([0, 0, 0.4])
        behind = (near + 0.75 * up) * random.uniform(1.5, 1.9)
        places[:2] = centre + np.array([near + up, mirrored + up if conditions.twist == "mirrored" else behind])
    return Room(size, conditions.reverberation_seconds, centre + ring * conditions.width_metres / 2, aims, rate), places


def swaying(seat: np.ndarray, conditions: Conditions, random: np.random.Generator) -> np.ndarray:
    knots = np.cumsum(np.r_[0, random.uniform(1, 5, int(conditions.seconds) + 2)])
    postures = random.normal(0, conditions.sway_metres, (len(knots), 3)) * [1, 1, 0.3]
    return seat + PchipInterpolator(knots, postures)(np.arange(int(conditions.seconds * PATH_RATE) + 1) / PATH_RATE)


def intrusion(twist: str, frames: int, rate: int, random: np.random.Generator) -> np.ndarray:
    """Six seconds of a machine or of dishes, somewhere in the scene; or soft music throughout."""
    if twist == "music":
        tune = dry_sounds.music(12 * rate, rate, random.uniform(0.3, 0.7), random)
        return np.resize(tune, frames) * 10 ** -random.uniform(0.5, 1.3)
    burst, first = np.zeros(frames), random.integers(frames - 6 * rate)
    starts = random.uniform(0, 6, 30)
    sound = (
        dry_sounds.rush(6 * rate, rate, random)
        if twist == "machine"
        else dry_sounds.strokes(6 * rate, rate, starts, random)
    )
    burst[first : first + len(sound)] = sound / 2
    return burst


def render(
    conditions: Conditions, voices: list[Path], rate: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, Turns, np.ndarray, np.ndarray]:
    """The microphones, each talker as the first of them hears it, the turns, and where microphones and seats are."""
    frames, turns = int(conditions.seconds * rate), draw_turns(conditions, random)
    room, seats = draw_table(conditions, rate, random)
    order = [voices[index] for index in random.permutation(len(voices))]
    mix, truth = 0, []
    for talker, own in enumerate(turns):
        voice = dry_sounds.without_pauses(dry_sounds.load(order[talker % len(order)], rate), rate)
        voice = voice * 10 ** (random.uniform(-0.2, 0.2) - 0.6 * (conditions.twist == "quiet" and talker == 0))
        away = {"move": (0.5, 1), "back": (0.3, 0.65)}.get(conditions.twist if talker == 0 else "", (1, 1))
        dry, elsewhere = in_turns(voice, own, frames, rate), np.zeros(frames)
        for start, end in own:
            elsewhere[int(start * rate) : int(end * rate)] = away[0] <= start / conditions.seconds < away[1]
        image = room.record(dry * (1 - elsewhere), swaying(seats[talker], conditions, random), random)
        if elsewhere.any():
            image += room.record(dry * elsewhere, swaying(seats[-1], conditions, random), random)
        mix = mix + image
        truth.append(image[0])
    level = mix.std()
    if conditions.twist in INTRUSIONS:
        place = room.size * random.uniform(0.05, 0.2, 3) if conditions.twist == "music" else seats[-1]
        mix += room.record(intrusion(conditions.twist, frames, rate, random), place, random, beam=0)
    # Twelve seconds of background, over and over, are much quicker to make.
    others = Library(order[conditions.sources :] or order, [], [])
    crowd = dry_sounds.recordings(others.voices, 12 * rate, rate, random)
    noise = background(room, conditions.noise, 12 * rate, crowd, others, random)
    mix += (
        np.tile(noise, frames // noise.shape[1] + 1)[:, :frames]
        * level
        / noise.std()
        * 10 ** (conditions.noise_db / 20)
    )
    mix += random.standard_normal(mix.shape, np.float32) * level * 10 ** (-random.uniform(40, 65) / 20)
    return mix, np.array(truth), turns, room.microphones, seats


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rate", type=int, default=16000)
    parser.add_argument("--voices", type=Path, nargs="+", default=[ROOT / "samples"], metavar="FOLDER")
    parser.add_argument("--confusable", action="store_true")
    parser.add_argument("--overlapping", action="store_true")
    arguments = parser.parse_args()
    files = [path for path in dry_sounds.files_in(arguments.voices) if path.resolve() != GUITAR]
    for number in range(arguments.count):
        generator = np.random.default_rng([arguments.seed, number])
        drawn = draw_conditions(generator)
        if arguments.confusable:
            drawn = made_confusable(drawn, generator)
        if arguments.overlapping:
            drawn = made_overlapping(drawn, generator)
        microphones, talkers, spoken, places, seats = render(drawn, files, arguments.rate, generator)
        said = [k for k, own in enumerate(spoken) if own]
        told = asdict(drawn) | {"sources": len(said), "turns": [spoken[k] for k in said]}
        told |= {"places": places.tolist(), "seats": seats[said].tolist()}
        folder = arguments.out / f"{drawn.twist}_{arguments.seed}_{number}"
        write_scene(folder, microphones, talkers[said], arguments.rate, told)
