"""Fits the weights that compare two voiceprints, and prints src/voice/voiceprint_weights.hpp.

Give it a folder with a file of dry speech for each of a hundred or more people. It makes its own rooms. The figures
that it reports, and the calibration, come from people who were left out of the fit, a quarter at a time.
"""

import contextlib
import sys
from dataclasses import dataclass
from pathlib import Path

import harness
import numpy as np
from harness import RATE
from scipy.linalg import eigh
from scipy.signal import resample_poly, welch
from sklearn.linear_model import LogisticRegression
from voice_trials import MEL, Microphone, ask, coloured, figures, mel_of, read, ripple, table

BANDWIDTHS = {"Wide": 32, "Narrow": 23, "Narrowest": 16}
ROOMS, SEATS, FOLDS = 40, 10, 4
SPEEDS = [18, 19, 20, 21, 22]  # Twentieths. Each speed makes new people, with other pitches and formants.
DISCRIMINANTS, NUISANCES, RIDGE = 24, 12, 0.3
HALF_TRUST_SECONDS, LONGEST_SECONDS = 4, 10  # Few of the pieces are longer, so more speech earns no more trust.


def with_like_microphones(voices: list[np.ndarray]) -> list[np.ndarray]:
    """Each person of a corpus had their own microphone, which would give them away. It is taken to cause half of the
    variance of their long-term spectra, and that half is removed."""
    spectra = [welch(voice, RATE, nperseg=256) for voice in voices]
    colours = np.array([np.interp(MEL, mel_of(hertz), 10 * np.log10(power + 1e-20)) for hertz, power in spectra])
    corrections = (np.sqrt(0.5) - 1) * (colours - colours.mean(axis=0))
    return [coloured(voice, correction) for voice, correction in zip(voices, corrections, strict=True)]


def simulated_room(build: Path, random: np.random.Generator) -> list[np.ndarray]:
    """The response from each seat. To the image method it adds a table, dull walls, and talkers who face away."""
    size = random.uniform([4.6, 4.6, 2.4], [9, 7, 3.5])
    microphone = random.uniform([2.2, 2.2, 0.8], [size[0] - 2.2, size[1] - 2.2, 1.1])
    angles, metres, heights = random.uniform([0, 0.5, 0.1], [2 * np.pi, 2, 0.5], (SEATS, 3)).T
    seats = microphone + np.c_[metres * np.cos(angles), metres * np.sin(angles), heights]
    responses = ask(build, ["room", RATE, random.uniform(0.2, 0.8), *size, *microphone, *seats.ravel()])
    bounce, dullness = random.uniform(0, 0.8), random.uniform(3, 10)
    room = []
    for response, distance in zip(responses.reshape(SEATS, -1), np.hypot(metres, heights), strict=True):
        direct = np.where(np.arange(len(response)) < distance / 343 * RATE + 16, response, 0)
        early = coloured(direct + bounce * np.roll(direct, random.integers(1, 12)), -random.uniform(0, 8) * MEL**2)
        room.append(coloured(early + coloured(response - direct, -dullness * MEL**1.5), ripple(random, 1)))
    return room


@dataclass
class Pieces:
    """A row for each piece of speech. The features are timbre and articulation, at each bandwidth in turn."""

    room: np.ndarray
    person: np.ndarray
    seat: np.ndarray
    seconds: np.ndarray
    features: list[np.ndarray]

    def trials(self, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every two pieces from different seats of a room, and whether they are of one person."""
        rooms = (np.flatnonzero(kept & (self.room == room)) for room in range(ROOMS))
        a, b = np.hstack([rows[np.array(np.triu_indices(len(rows), 1))] for rows in rooms])
        apart = self.seat[a] != self.seat[b]
        return a[apart], b[apart], (self.person[a] == self.person[b])[apart]


def record(build: Path, voices: list[np.ndarray]) -> Pieces:
    """In each room, everyone says a part of their speech from one seat, and the rest from another."""
    random = np.random.default_rng(0)
    paced = [[resample_poly(voice, 20, speed) for voice in voices] for speed in SPEEDS]
    rows = []
    for room in range(ROOMS):
        microphone = Microphone(simulated_room(build, random), random)
        pieces, labels = [], []
        for person, voice in enumerate(paced[room % len(SPEEDS)]):
            said = np.roll(voice, random.integers(len(voice)))[: int(min(random.uniform(0.4, 2), 1) * len(voice))]
            parts = np.split(said[: 50 * RATE], [int(random.uniform(0.25, 0.75) * min(len(said), 50 * RATE))])
            for part, seat in zip(parts, random.permutation(SEATS), strict=False):
                pieces.append(microphone.hear(part, seat))
                labels.append((room, person, seat))
        numbers = iter(ask(build, ["features", RATE], pieces))
        for label in labels:
            if seconds := next(numbers):
                vectors = [np.fromiter(numbers, float, int(next(numbers))) for _ in range(2 * len(BANDWIDTHS))]
                rows.append((*label, seconds, *vectors))
    columns = [np.array(column) for column in zip(*rows, strict=True)]
    return Pieces(*columns[:4], columns[4:])


def fit_discriminants(within: np.ndarray, between: np.ndarray) -> np.ndarray:
    """Linear discriminants, from differences within people and between them, each scaled by how much it tells."""
    scale = 1 / within.std(axis=0)
    same, other = (np.cov((rows * scale).T) + RIDGE * np.eye(len(scale)) for rows in (within, between))
    ratios, directions = eigh(other, same)
    return (directions * np.sqrt(np.maximum(1 - 1 / ratios, 0))).T[-DISCRIMINANTS:] * scale


def fit_embedding(articulation: np.ndarray, people: np.ndarray) -> dict[str, np.ndarray]:
    """Shrinks the directions in which a person varies most, and then stresses the features in which people differ."""
    centre = articulation.mean(axis=0)
    within = articulation.copy()
    for person in np.unique(people):
        within[people == person] -= articulation[people == person].mean(axis=0)
    scale = 1 / within.std(axis=0)
    variances, directions = eigh(np.cov((within * scale).T))
    nuisance = (directions[:, -NUISANCES:] * np.sqrt(1 - variances[-NUISANCES:] ** -0.5)).T
    shrink = np.eye(len(scale)) - nuisance.T @ nuisance
    same, everyone = ((rows * scale @ shrink).var(axis=0) for rows in (within, articulation))
    return {"centre": centre, "scale": scale, "nuisance": nuisance, "emphasis": np.sqrt(1 / same - 1 / everyone)}


def fit_comparison(pieces: Pieces, timbre: np.ndarray, articulation: np.ndarray, kept: np.ndarray):
    a, b, same = pieces.trials(kept)
    within, between = (timbre[a[rows]] - timbre[b[rows]] for rows in (same, np.flatnonzero(~same)[::7]))
    people = pieces.person * len(SPEEDS) + pieces.room % len(SPEEDS)
    return {"discriminants": fit_discriminants(within, between), **fit_embedding(articulation[kept], people[kept])}


def terms(weights: dict[str, np.ndarray], pieces: Pieces, timbre, articulation, a, b) -> np.ndarray:
    """What src/voice/odds.cpp multiplies by the calibration."""
    projected = timbre @ weights["discriminants"].T
    scaled = (articulation - weights["centre"]) * weights["scale"]
    embedded = (scaled - scaled @ weights["nuisance"].T @ weights["nuisance"]) * weights["emphasis"]
    embedded /= np.linalg.norm(embedded, axis=1, keepdims=True)
    distances = np.linalg.norm(projected[a] - projected[b], axis=1)
    evidence = np.c_[np.ones(len(a)), distances, np.einsum("ij,ij->i", embedded[a], embedded[b])]
    shortness = HALF_TRUST_SECONDS / np.minimum(pieces.seconds, LONGEST_SECONDS)[:, None]
    trust = 1 / (1 + (shortness[a] + shortness[b]) / 2)
    return np.hstack([trust * evidence, trust**2 * evidence])


def fit(pieces: Pieces, timbre: np.ndarray, articulation: np.ndarray):
    """The weights, and the figures on the people left out."""
    folds = []
    for fold in range(FOLDS):
        left_out = pieces.person % FOLDS == fold
        a, b, same = pieces.trials(left_out)
        weights = fit_comparison(pieces, timbre, articulation, ~left_out)
        folds.append((terms(weights, pieces, timbre, articulation, a, b), same))
    rows, same = map(np.concatenate, zip(*folds, strict=True))
    regression = LogisticRegression(C=100, fit_intercept=False, class_weight="balanced", solver="newton-cholesky")
    calibration = regression.fit(rows, same).coef_[0]
    weights = fit_comparison(pieces, timbre, articulation, np.full(len(timbre), True))
    return {**weights, "calibration": calibration}, figures(rows @ calibration, same)


def print_header(models: dict[str, dict[str, np.ndarray]]) -> None:
    print("// Printed by tests/bench/fit_voiceprint.py. Run that again after any change to the features.")
    print("#pragma once\n\n#include <array>\n\nnamespace unmix::voiceprint_weights {\n")
    print(f"inline constexpr double half_trust_seconds = {HALF_TRUST_SECONDS};")
    print(f"inline constexpr double longest_seconds = {LONGEST_SECONDS};")
    for bandwidth, weights in models.items():
        print(f"\nstruct {bandwidth} {{\nstatic constexpr int bands = {BANDWIDTHS[bandwidth]};")
        for name, values in weights.items():
            numbers = ", ".join(f"{value:.3f}F" for value in values.ravel())
            print(f"static constexpr std::array<float, {values.size}> {name}{{{numbers}}};")
        print("};")
    print("\n}  // namespace unmix::voiceprint_weights")


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("voices", type=Path, help="the folder")
    arguments = parser.parse_args()
    voices = [read(path) for path in sorted(arguments.voices.iterdir()) if path.suffix in (".flac", ".ogg", ".wav")]
    pieces = record(arguments.build, with_like_microphones([voice for voice in voices if len(voice) > 6 * RATE]))
    models = {}
    with contextlib.redirect_stdout(sys.stderr):
        print(f"{len(set(pieces.person))} people; the median piece has {np.median(pieces.seconds):.1f} s of speech")
        results = table("Bandwidth")
        for index, bandwidth in enumerate(BANDWIDTHS):
            models[bandwidth], found = fit(pieces, *pieces.features[2 * index : 2 * index + 2])
            results.row(bandwidth, *found)
    print_header(models)
