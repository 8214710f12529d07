"""Fits the classifiers of the count and the verdict, and prints src/room/classifier_weights.hpp.

    make="make_scenes.py SCENES --rate 8000"
    $make --seed 0 --count 1100 --voices VOICES samples
    $make --seed 1 --count 160 --voices VOICES samples --kinds panned
    $make --seed 2 --count 100 --kinds panned
    $make --seed 3 --count 100
    scripts/build bench_classifiers && fit_classifiers.py SCENES | clang-format

It keeps what it separates in each scene's folder, under runs: delete those after a change to a method.
"""

import json
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import harness
import numpy as np
import soundfile
from findings import paired_sdr
from scenes import Scene, scenes_in
from scipy.special import expit

QUICK = ("demixing", "masking")
TEXTBOOK = ("auxiva", "ilrma", "fastmnmf")
DISTINCTNESS = ("low_dominance", "coherence")  # With all of `dominance`, live mode would miss swapped low bands.
MOST_IN_CROWD, MOST_MICROPHONES_FOR_CROWD = 5, 3  # As in src/room/count.hpp.
RIDGE = 4.0  # On features of unit variance.
LEAST_SIGNIFICANCE = 1.4  # A weight of fewer standard errors than this is left out.

Row = dict[tuple[str, str, str], float]  # By classifier, group and feature.


@dataclass
class Run:
    """One separation of one scene."""

    scene: str
    conditions: dict
    how: str
    features: dict
    gains: np.ndarray  # Of each output, in dB.

    @property
    def outputs(self) -> int:
        return len(self.features["outputs"])

    @property
    def surplus(self) -> int:
        return self.outputs - self.conditions["sources"]

    def row(self, classifier: str, groups: str = "least mean most run", output: int = 0) -> Row:
        outputs = self.features["outputs"]
        values = {"own": outputs[output], "run": self.features["run"]}
        for group, pool in (("least", np.min), ("mean", np.mean), ("most", np.max)):
            values[group] = dict(zip(outputs[0], pool([list(each.values()) for each in outputs], axis=0), strict=True))
        return {(classifier, group, name): value for group in groups.split() for name, value in values[group].items()}


def plan_for(scene: Scene) -> Iterator[tuple[str, int]]:
    """The separations that the count would try, and some for the verdict: right, wrong and by other methods."""
    microphones, sources = len(scene.mix), len(scene.truth)
    random = random_for(scene, "")
    if scene.kind != "panned":
        yield from (("demixing", count) for count in range(2, min(microphones, sources + 1) + 1))
    if scene.kind != "bleed" and microphones <= min(sources, MOST_MICROPHONES_FOR_CROWD):
        yield from (("masking", count) for count in range(microphones + 1, min(sources + 1, MOST_IN_CROWD) + 1))
    if sources > 1:
        yield "auto", min(microphones, sources)
    if sources > microphones:
        yield "auto", sources
    chance = random.random()
    if sources > 2 and sources - 1 != microphones and chance < 0.5:
        yield "auto", sources - 1
    elif sources <= microphones and chance > 0.88:
        yield "auto", sources + 1
    if sources > 1 and random.random() < (0.7 if scene.kind == "panned" else 0.2):
        yield "fastica" if scene.kind == "panned" else str(random.choice(TEXTBOOK)), min(microphones, sources)
    if 1 < sources <= microphones and scene.kind not in ("panned", "bleed") and random.random() < 0.4:
        yield "swapped", sources


def swap_a_band(outputs: Path, swapped: Path, random: np.random.Generator) -> None:
    """Between the first two, where they are loud. Real voices of like pitch suffer this; simulated ones seldom do."""
    sounds, rate = soundfile.read(outputs)
    spectra, hertz = np.fft.rfft(sounds, axis=0), np.fft.rfftfreq(len(sounds), 1 / rate)
    power = (abs(spectra[:, :2]) ** 2).sum(axis=1)
    band = abs(np.log((hertz + 1) / random.choice(hertz + 1, p=power / power.sum()))) < random.uniform(0.08, 0.35)
    spectra[band, :2] = spectra[band, 1::-1]
    soundfile.write(swapped, np.fft.irfft(spectra, len(sounds), axis=0), rate, "FLOAT")


def random_for(scene: Scene, purpose: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32((scene.folder.name + purpose).encode()))


def output_gains(scene: Scene, file: Path) -> np.ndarray:
    """An output that is no source's gains nothing, and one with an SDR of 20 dB needs no more than it has."""
    kept = file.with_suffix(".json")
    if not kept.exists():
        sounds = soundfile.read(file)[0].T
        outputs, before, after = paired_sdr(scene, sounds)
        gains = np.full(len(sounds), -10.0)
        gains[outputs] = after - np.minimum(before, 17)
        kept.write_text(json.dumps(gains.tolist()))
    return np.array(json.loads(kept.read_text()))


def runs_of(scene: Scene, tool: Path) -> Iterator[Run]:
    mix, conditions = scene.folder / "mix.wav", json.loads((scene.folder / "truth.json").read_text())
    files = {(how, count): scene.folder / f"runs/{how}{count}.wav" for how, count in plan_for(scene)}
    for (how, count), file in files.items():
        if file.exists():
            continue
        file.parent.mkdir(exist_ok=True)
        if how == "swapped":
            swap_a_band(files["auto", count], file, random_for(scene, how))
        else:
            harness.run([tool, "separate", mix, how, str(count), file])
    lines = harness.run([tool, "features", mix, *files.values()]).splitlines()
    for ((how, count), file), features in zip(files.items(), map(json.loads, lines), strict=True):
        if how not in QUICK:
            masked = how == "fastmnmf" or count > len(scene.mix)
            one_matrix = scene.kind == "panned" and not masked
            features["run"] |= {"masked": masked, "textbook": how in TEXTBOOK, "one_matrix": one_matrix}
            if scene.kind == "bleed":  # Its outputs add up to no microphone.
                features["run"]["residual_dominance"] = 0
        gains = np.empty(0) if how in QUICK else output_gains(scene, file)
        yield Run(scene.folder.name, conditions, how, features, gains)


def is_ambiguous(run: Run) -> bool:
    """One who changes seat sounds like two who take turns, and one who walks like two who walk and stay mixed."""
    movement = run.conditions["movement"]
    return run.surplus > 0 and (movement == "change" or (movement == "walk" and run.outputs == 2))


def examples_for(runs: list[Run]) -> dict[str, list[tuple[Row, float]]]:
    """By the question that they answer: features, and the probability that the answer is yes."""
    demixed = [r for r in runs if r.how == "demixing" and not is_ambiguous(r)]
    final = [r for r in runs if r.how not in QUICK]
    by_matrix = [r for r in final if r.features["run"]["one_matrix"]]
    by_bins = [r for r in final if not r.features["run"]["one_matrix"] and r.how != "swapped"]
    examples = {
        "count": [(r.row("count"), r.surplus <= 0) for r in demixed],
        "distinct": [
            (
                {key: value for key, value in r.row("distinct", "least").items() if key[2] in DISTINCTNESS},
                r.surplus <= 0,
            )
            for r in demixed
            if r.conditions["movement"] == "still"
        ],
        "missing": [(r.row("missing"), r.surplus < 0) for r in by_bins],
        "missing_from_matrix": [(r.row("missing_from_matrix"), r.surplus < 0) for r in by_matrix],
        "suspect": [
            (r.row("suspect"), r.surplus < 0)
            for r in by_bins
            if r.how == "auto" and r.outputs == r.conditions["microphones"] <= MOST_MICROPHONES_FOR_CROWD
        ],
        "gain": [(r.row("gain", "own mean run", k), expit(gain - 3)) for r in final for k, gain in enumerate(r.gains)],
        "one_beyond": [],
        "several_beyond": [],
    }
    by_name = {(r.scene, r.how, r.outputs): r for r in runs}
    for run in (r for r in runs if r.how == "masking"):
        # A mask does little for an ensemble, and to seek one would make the classifier overcount more pairs.
        if run.conditions["instruments"] > run.conditions["microphones"]:
            continue
        first = run.outputs == run.conditions["microphones"] + 1
        name, fewer = "one_beyond" if first else "several_beyond", "auto" if first else "masking"
        row = run.row(name) | by_name[run.scene, fewer, run.outputs - 1].row(f"{name}_before")
        examples[name].append((row, run.surplus <= 0))
    return examples


def logistic_regression(
    x: np.ndarray, y: np.ndarray, counts: np.ndarray, ridge: float = RIDGE
) -> tuple[np.ndarray, np.ndarray]:
    """The weights and their standard errors, by Newton's method. The first column is for the bias."""
    weights, penalties = np.zeros(x.shape[1]), np.r_[0, np.full(x.shape[1] - 1, ridge)]
    for _ in range(10):
        p = expit(x @ weights)
        covariance = np.linalg.inv(x.T * (counts * p * (1 - p)) @ x + np.diag(penalties))
        weights -= covariance @ (x.T @ (counts * (p - y)) + penalties * weights)
    return weights, np.sqrt(covariance.diagonal())


def fit(name: str, examples: list[tuple[Row, float]]) -> dict[str, dict]:
    """The classifiers that answer one question between them."""
    keys = list(examples[0][0])
    x, y = np.array([list(row.values()) for row, _ in examples]), np.array([float(yes) for _, yes in examples])
    # How many of the scenes hold one source says nothing of a user's recording, so the count starts from even odds.
    counts = (y / y.mean() + (1 - y) / (1 - y.mean())) / 2 if name in ("count", "distinct") else np.ones(len(y))
    means, scales = x.mean(axis=0), x.std(axis=0)
    kept = list(np.flatnonzero(scales > 1e-6))
    while True:
        columns = np.column_stack([np.ones(len(x)), (x - means)[:, kept] / scales[kept]])
        weights, errors = logistic_regression(columns, y, counts)
        significance = abs(weights / errors)[1:]
        if significance.min() >= LEAST_SIGNIFICANCE:
            break
        del kept[significance.argmin()]
    wrong = np.mean((columns @ weights > 0) != (y > 0.5))
    print(f"{name}: {len(kept)} weights, wrong on {wrong:.1%} of its {len(y)} examples", file=sys.stderr)

    slopes = np.round(weights[1:] / scales[kept], 3)
    classifiers: dict[str, dict] = {classifier: {} for classifier, _, _ in keys}
    classifiers[name]["bias"] = round(weights[0] - slopes @ means[kept], 3)
    for (classifier, group, feature), slope in zip((keys[index] for index in kept), slopes, strict=True):
        classifiers[classifier].setdefault(group, {})[feature] = slope
    return classifiers


def initialiser(value: dict | float) -> str:
    if not isinstance(value, dict):
        return f"{value:g}"
    return "{" + ", ".join(f".{name} = {initialiser(each)}" for name, each in value.items()) + "}"


QUESTIONS = {
    "count": "Is every output of a quick demixing a source of its own?",
    "distinct": "The same for any signals, by two features that need no microphones.",
    "missing": "Are there more sources than final outputs?",
    "missing_from_matrix": "The same for a mix by gains that one matrix has separated.",
    "suspect": "The same for the default in a room, with an output for each of a few microphones.",
    "gain": "Does this final output gain 3 dB?",
    "one_beyond": "Is every output of a quick masking a source, when there is one more than microphones?",
    "one_beyond_before": "What the final outputs without a mask add to that.",
    "several_beyond": "The same as `one_beyond`, for two more or three.",
    "several_beyond_before": "What the masking with one output fewer adds to that.",
}


def print_header(classifiers: dict[str, dict]) -> None:
    print("// Printed by tests/bench/fit_classifiers.py. Run that again after any change to the features.")
    print('#pragma once\n\n#include "room/classifier.hpp"\n\nnamespace unmix::classifiers {\n')
    for name, weights in classifiers.items():
        print(f"/// {QUESTIONS[name]}\ninline constexpr Classifier {name}{initialiser(weights)[:-1]},}};\n")
    print("}  // namespace unmix::classifiers")


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("scenes", type=Path, nargs="+")
    arguments = parser.parse_args()
    scenes = (scene for root in arguments.scenes for scene in scenes_in(root))
    runs = [run for scene in scenes for run in runs_of(scene, arguments.build / "bench_classifiers")]
    fitted = [fit(name, examples) for name, examples in examples_for(runs).items()]
    print_header({name: weights for classifiers in fitted for name, weights in classifiers.items()})
