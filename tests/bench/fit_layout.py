"""Fits the classifier that tells tracks from a room, and prints src/tracks/layout_weights.hpp.

    make_layouts.py SCENES --count 1300 --voices VOICES samples
    scripts/build bench_layout && fit_layout.py SCENES | clang-format

With --check it fits nothing, and counts the errors of the weights that were built in: give it another seed.
"""

import json
from collections import Counter
from pathlib import Path

import harness
import numpy as np
from fit_classifiers import initialiser, logistic_regression

# Tracks that are taken for a room lose their names and most of their cleaning. A room that looks like tracks has a
# talker near each microphone, and cleaning does much for it.
WEIGHT_OF_TRACKS = 3


def surveyed(folder: Path, tool: Path) -> tuple[dict | None, bool]:
    """What the tool prints of a scene, and whether it is of tracks."""
    truth = json.loads((folder / "truth.json").read_text())
    return json.loads(harness.run([tool, folder / "mix.wav", str(int(truth["separate_files"]))])), truth["tracks"]


def print_header(examples: list[tuple[dict[str, float], bool]]) -> None:
    x, y = np.array([list(features.values()) for features, _ in examples]), np.array([yes for _, yes in examples])
    means, scales = x.mean(axis=0), x.std(axis=0)
    columns = np.column_stack([np.ones(len(x)), (x - means) / scales])
    weights, _ = logistic_regression(columns, y, np.where(y, WEIGHT_OF_TRACKS, 1), ridge=1)
    slopes = np.round(weights[1:] / scales, 3)
    named = initialiser(dict(zip(examples[0][0], slopes, strict=True)))
    print("// Printed by tests/bench/fit_layout.py. Run that again after any change to the features.")
    print('#pragma once\n\n#include "tracks/layout.hpp"\n\nnamespace unmix {\n')
    print(f"inline constexpr double layout_bias = {weights[0] - slopes @ means:.3f};")
    print(f"inline constexpr LayoutFeatures layout_weights{named[:-1]},}};\n\n}}  // namespace unmix")


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    folders = sorted(arguments.scenes.iterdir())
    scenes = [surveyed(folder, arguments.build / "bench_layout") for folder in folders]
    if arguments.check:
        kinds = [folder.name.split("_")[0] for folder in folders]
        are_wrong = [(found is not None and found["log_odds"] > 0) != is_tracks for found, is_tracks in scenes]
        wrong = Counter(kind for kind, is_wrong in zip(kinds, are_wrong, strict=True) if is_wrong)
        table = harness.Table("Kind     ", "Scenes", "Mistaken")
        for kind, count in Counter(kinds).items():
            table.row(kind, count, wrong[kind])
    else:
        print_header([(found["features"], is_tracks) for found, is_tracks in scenes if found])
