"""Fits the weights that tell whose sound each band of an output is, and prints src/room/reassignment_weights.hpp.

Give it a few hundred room scenes (see scenes.py) of speech, solo instruments and ensembles. It keeps what it separates
in each scene's folder, as images.wav: delete those after a change to the stages before.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import harness
import numpy as np
import soundfile
from scenes import Scene, scenes_in
from scipy.optimize import linear_sum_assignment
from scipy.signal import stft

UNITS, EPOCHS, DECAY = 12, 40, 1e-4


@dataclass
class Example:
    """Axes are bins, outputs and sources. The error after any sharing is a quadratic in the shares."""

    features: np.ndarray
    errors: np.ndarray
    slopes: np.ndarray
    curvatures: np.ndarray
    bands: np.ndarray

    def errors_with(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each bin and source, and the derivative by each share."""
        change = shares - np.eye(shares.shape[1])
        bent = self.curvatures @ change
        return self.errors + (change * (bent + 2 * self.slopes)).sum(axis=1), 2 * (bent + self.slopes)

    def gain_db(self, shares: np.ndarray) -> float:
        return float(np.mean(10 * np.log10(self.errors.sum(axis=0) / self.errors_with(shares)[0].sum(axis=0))))


def example_of(scene: Scene, images: np.ndarray, tool: Path) -> Example:
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        soundfile.write(file.name, images.T / scene.mix.std(), scene.rate, "FLOAT")
        printed = np.frombuffer(subprocess.check_output([tool, "features", file.name]), np.float32)
    size, features = int(printed[0]), printed[2:].reshape(-1, len(images), len(images), int(printed[1]))

    # High bins are sampled, to save time. Rumble is left out, because it is shared equally.
    hertz = np.arange(len(features)) * scene.rate / size
    steps = np.where(hertz < 800, 1, np.where(hertz < 2500, 2, 5))
    outputs, truth, mix = (
        stft(audio, window=np.sqrt(np.hanning(size + 1)[:-1]), nperseg=size)[2][:, : len(features)].transpose(1, 0, 2)
        for audio in (images, scene.truth, scene.mix[:1])
    )
    power = abs(mix[:, 0]) ** 2
    rumble = (hertz < 40) | (hertz < 160) & (np.quantile(power, 0.25, axis=1) > 0.07 * power.mean(axis=1))
    kept = (np.arange(len(features)) % steps == 0) & ~rumble
    outputs, wrong = (spectra[kept] * np.sqrt(steps[kept, None, None]) for spectra in (outputs, outputs - truth))
    slopes, curvatures = ((outputs @ other.conj().transpose(0, 2, 1)).real for other in (wrong, outputs))
    bands = np.digitize(hertz[kept], [400, 1000, 2500])
    return Example(features[kept], (abs(wrong) ** 2).sum(axis=2), slopes, curvatures, bands)


def examples_of(scene: Scene, tool: Path) -> Iterator[Example]:
    path = scene.folder / "images.wav"
    if not path.exists():
        harness.run([tool, "images", scene.folder / "mix.wav", str(len(scene.truth)), path])
    images = soundfile.read(path)[0].T
    errors = ((scene.truth[:, None] - images) ** 2).sum(axis=2)
    images = images[linear_sum_assignment(np.log(errors))[1]]
    yield example_of(scene, images, tool)
    # Sounds that are hard to tell apart are seldom well separated, yet when they are they must be left so.
    if ((images - scene.truth) ** 2).sum() > 0.2 * (scene.truth**2).sum():
        yield example_of(scene, 0.8 * scene.truth + 0.2 * images, tool)


def predict(weights: list[np.ndarray], features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The shares, and the hidden units."""
    hidden, biases, output, direct = weights
    active = np.maximum(features @ hidden.T + biases, 0)
    scores = active @ output + features @ direct
    odds = np.exp(scores - scores.max(axis=2, keepdims=True))
    return odds / odds.sum(axis=2, keepdims=True), active


def gradient(weights: list[np.ndarray], example: Example) -> list[np.ndarray]:
    """Of the log error of each source, three times over if it has grown, and of each band, so that treble counts."""
    shares, active = predict(weights, example.features)
    errors, slopes = example.errors_with(shares)
    by_source = (3 if example.gain_db(shares) < -0.1 else 1) / errors.sum(axis=0) / errors.shape[1]
    by_band = 0.15 / np.bincount(example.bands, errors.sum(axis=1))[example.bands, None]
    slopes *= (by_source + by_band)[:, None]
    scores = (shares * (slopes - (slopes * shares).sum(axis=2, keepdims=True))).ravel()
    features, active = example.features.reshape(len(scores), -1), active.reshape(len(scores), -1)
    units = np.outer(scores, weights[2]) * (active > 0)
    return [units.T @ features, units.sum(axis=0), scores @ active, scores @ features]


def fit(examples: list[Example]) -> list[np.ndarray]:
    """By Adam, with clipped gradients. It starts from leaving each output to its own source: the first feature."""
    random, count = np.random.default_rng(0), examples[0].features.shape[3]
    weights = [
        random.normal(0, 0.4, (UNITS, count)),
        np.zeros(UNITS),
        random.normal(0, 0.1, UNITS),
        2 * np.eye(count)[0],
    ]
    means, squares = ([np.zeros_like(w) for w in weights] for _ in range(2))
    order = np.concatenate([random.permutation(len(examples)) for _ in range(EPOCHS)])
    for step, index in enumerate(order, 1):
        slopes = gradient(weights, examples[index])
        clip = max(1, np.sqrt(sum((slope**2).sum() for slope in slopes)))
        for weight, slope, mean, square in zip(weights, slopes, means, squares, strict=True):
            pull = slope / clip + DECAY * weight
            mean += 0.1 * (pull - mean)
            square += 0.01 * (pull**2 - square)
            weight -= 0.02 * (1 - step / len(order)) ** 1.5 * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
    return weights


def print_header(weights: list[np.ndarray]) -> None:
    print("// Printed by tests/bench/fit_reassignment.py. Run that again after any change to the features.")
    print("#pragma once\n\n#include <array>\n\nnamespace unmix::reassignment_weights {\n")
    print(f"inline constexpr int feature_count = {len(weights[3])};\ninline constexpr int units = {UNITS};\n")
    for name, values in zip(["hidden", "biases", "output", "direct"], weights, strict=True):
        numbers = ", ".join(f"{value:.3f}F" for value in values.ravel())
        print(f"inline constexpr std::array<float, {values.size}> {name}{{{numbers}}};")
    print("\n}  // namespace unmix::reassignment_weights")


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("scenes", type=Path, nargs="+")
    arguments = parser.parse_args()
    scenes = (scene for root in arguments.scenes for scene in scenes_in(root))
    examples = [example for scene in scenes for example in examples_of(scene, arguments.build / "bench_reassignment")]
    weights = fit(examples)
    gains = [example.gain_db(predict(weights, example.features)[0]) for example in examples]
    print(f"{len(gains)} examples gain {np.mean(gains):.2f} dB, and {min(gains):.1f} at least", file=sys.stderr)
    print_header(weights)
