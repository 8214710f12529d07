"""Makes scenes (see scenes.py) of all that people record, for findings.py. The same seed and sounds give the same.

  turns    A conversation round a recorder, from make_conversations.py. Music may play behind it.
  party    Two to four talk at once, perhaps in noise, and perhaps on fewer microphones.
  music    The same, but one source or all are instruments.
  one      A lone talker.
  walk     Someone walks, from make_walks.py.
  bleed    Each talker has a microphone.

With --responses, two fifths of the first four kinds are in measured rooms. Two fifths of all have an accident.
"""

import argparse
from dataclasses import asdict, replace
from pathlib import Path

import dry_sounds
import make_conversations
import make_scenes
import make_walks
import numpy as np
import soundfile
from accidents import ACCIDENTS
from harness import GUITAR, RATE, ROOT
from make_scenes import Library
from scipy.signal import fftconvolve, resample_poly

KINDS = {"turns": 0.4, "party": 0.2, "music": 0.12, "one": 0.08, "walk": 0.08, "bleed": 0.12}
Rooms = list[list[Path]]  # For each measured room and array, the responses from its seats.
Made = tuple[np.ndarray, np.ndarray, dict]  # The microphones, the truth, and the conditions.


def rooms_in(responses: list[Path]) -> Rooms:
    """Files whose names agree up to the last underscore are of one room and array."""
    rooms: dict[str, list[Path]] = {}
    for path in responses:
        rooms.setdefault(path.stem.rpartition("_")[0], []).append(path)
    return list(rooms.values())


def in_measured_room(sounds: np.ndarray, microphones: int, rooms: Rooms, random: np.random.Generator) -> Made:
    """Any seats that are left over give a steady noise."""
    large_enough = [room for room in rooms if len(room) >= len(sounds)]
    room = large_enough[random.integers(len(large_enough))]
    seats = [room[index] for index in random.permutation(len(room))]
    channels = np.sort(random.permutation(soundfile.info(seats[0]).channels)[:microphones])
    frames = sounds.shape[1]

    def heard(dry: np.ndarray, seat: Path) -> np.ndarray:
        taps, rate = soundfile.read(seat)
        response = resample_poly(taps[:, channels], RATE, rate).T
        return fftconvolve(dry[None], response / np.linalg.norm(response), axes=1)[:, :frames]

    images = np.array([heard(*each) for each in zip(sounds, seats, strict=False)])
    mix, noise_db = images.sum(axis=0), -random.uniform(15, 40)
    level = mix.std()
    for seat in seats[len(sounds) :][:3]:
        mix += dry_sounds.normalised(heard(dry_sounds.rush(frames, RATE, random), seat)) * level * 10 ** (noise_db / 20)
    mix += random.standard_normal(mix.shape) * level * 10 ** (-random.uniform(35, 60) / 20)
    return mix, images[:, 0], {"seats": [seat.stem for seat in seats[: len(sounds)]], "noise_db": noise_db}


def make_turns(library: Library, rooms: Rooms, random: np.random.Generator) -> Made:
    while (conditions := make_conversations.draw_conditions(random)).seconds > 120:
        pass
    if rooms:
        conditions = replace(conditions, sources=min(conditions.sources, max(map(len, rooms))))
        turns, frames = make_conversations.draw_turns(conditions, random), int(conditions.seconds * RATE)
        voices = (dry_sounds.load(library.voices[k], RATE) for k in random.permutation(len(library.voices)))
        sounds = [
            make_conversations.in_turns(dry_sounds.without_pauses(voice, RATE), own, frames, RATE)
            * 10 ** random.uniform(-0.25, 0.25)
            for own, voice in zip(turns, voices, strict=False)
        ]
        mix, truth, told = in_measured_room(np.array(sounds), conditions.microphones, rooms, random)
    else:
        mix, truth, turns, *_ = make_conversations.render(conditions, library.voices, RATE, random)
        told = asdict(conditions)
    if random.random() < 0.15:
        tune = next(dry_sounds.recordings(library.music, mix.shape[1], RATE, random))
        echoes = random.standard_normal((len(mix), RATE // 4)) * np.exp(-np.arange(RATE // 4) / 800)
        behind = fftconvolve(tune[None], echoes, axes=1)[:, : len(tune)]
        told["music_db"] = -random.uniform(18, 28)
        mix += dry_sounds.normalised(behind) * mix.std() * 10 ** (told["music_db"] / 20)
    said = [k for k, own in enumerate(turns) if own]
    return mix, truth[said], told | {"turns": [turns[k] for k in said]}


def make_at_once(kind: str, library: Library, rooms: Rooms, random: np.random.Generator) -> Made:
    wanted = [kind] if kind in ("one", "bleed") else ["pair", "many", "array", "crowd"]
    while (drawn := make_scenes.draw_conditions(random)).kind not in wanted or drawn.sources > 4:
        pass
    conditions = replace(
        drawn,
        seconds=round(random.uniform(20, 45) if kind == "bleed" else random.uniform(8, 25), 1),
        instruments=int(random.choice([1, drawn.sources])) * (kind == "music"),
        movement="sway" if drawn.movement == "walk" else drawn.movement,
    )
    if not rooms:
        return *make_scenes.render(conditions, library, RATE, random), asdict(conditions)
    frames = int(conditions.seconds * RATE)
    talk, played = (dry_sounds.recordings(files, frames, RATE, random) for files in (library.voices, library.music))
    sounds = [next(played if k < conditions.instruments else talk) for k in range(conditions.sources)]
    return in_measured_room(np.array(sounds), conditions.microphones, rooms, random)


def make_scene(kind: str, library: Library, rooms: Rooms, random: np.random.Generator) -> Made:
    rooms = rooms if kind not in ("walk", "bleed") and random.random() < 0.4 else []
    if kind == "turns":
        mix, truth, told = make_turns(library, rooms, random)
    elif kind == "walk":
        way = str(random.choice(make_walks.KINDS))
        mix, truth, told = make_walks.make_walk(way, int(random.integers(8)), library.voices, random)
    else:
        mix, truth, told = make_at_once(kind, library, rooms, random)
    if random.random() < 0.4:
        accident = ACCIDENTS[random.integers(len(ACCIDENTS))]
        # The truth of a track is on its own microphone, whose gain must stay.
        if kind != "bleed" or accident.__name__ != "miswiring":
            accident(mix, truth, RATE, random)
            told["accident"] = accident.__name__
    return mix, truth, told | {"microphones": len(mix), "sources": len(truth), "is_measured": bool(rooms)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    for name in ("voices", "music", "noises", "responses"):
        parser.add_argument(f"--{name}", type=Path, nargs="+", default=[], metavar="FOLDER")
    asked = parser.parse_args()
    sounds = Library(
        [path for path in dry_sounds.files_in(asked.voices or [ROOT / "samples"]) if path.resolve() != GUITAR],
        dry_sounds.files_in(asked.music) or [GUITAR],
        dry_sounds.files_in(asked.noises),
    )
    measured = rooms_in(dry_sounds.files_in(asked.responses))
    for number in range(asked.count):
        generator = np.random.default_rng([asked.seed, number])
        chosen = str(generator.choice(list(KINDS), p=list(KINDS.values())))
        microphones, sources, conditions = make_scene(chosen, sounds, measured, generator)
        make_scenes.write_scene(asked.out / f"{chosen}_{asked.seed}_{number}", microphones, sources, RATE, conditions)
