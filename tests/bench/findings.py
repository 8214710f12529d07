"""How often the count of sources and the verdict are right, on scenes with ground truth (see quality.py)."""

import warnings
from collections import Counter
from pathlib import Path

import harness
import numpy as np
from quality import gain_db
from scenes import scenes_in

GAINS = ["Under 3 dB", "3 to 10 dB", "Over 10 dB"]
VERDICTS = ["separated", "doubtful", "failed"]

parser = harness.parser(__doc__)
parser.add_argument("scenes", type=Path)
arguments = parser.parse_args()
unmix = harness.import_unmix(arguments.build)
warnings.simplefilter("ignore")

counts, verdicts = Counter(), Counter()
for scene in scenes_in(arguments.scenes):
    told = unmix.separate(scene.mix.T, scene.rate, sources=len(scene.truth))
    verdicts[GAINS[np.digitize(gain_db(scene, told.sources.T.astype(float)), [3, 10])], told.summary["verdict"]] += 1
    if len(scene.truth) <= len(scene.mix):
        counts[scene.kind, np.sign(unmix.separate(scene.mix.T, scene.rate).sources.shape[1] - len(scene.truth))] += 1

table = harness.Table("Scenes", "Too few", "Right", "Too many")
for kind in dict.fromkeys(kind for kind, _ in counts):
    table.row(kind, *(counts[kind, sign] for sign in (-1, 0, 1)))
print()
table = harness.Table("True gain", *VERDICTS)
for gain in reversed(GAINS):
    table.row(gain, *(verdicts[gain, verdict] for verdict in VERDICTS))
