"""How often the count of sources and the verdict are right with no options, on scenes with ground truth (scenes.py).

A result is good if no source is missing and each gains 3 dB. A verdict is honest unless it calls another "separated".
"""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

import harness
import numpy as np
import soundfile
from scenes import Scene, scenes_in
from scipy.fft import irfft, next_fast_len, rfft
from scipy.linalg import solve_toeplitz
from scipy.optimize import linear_sum_assignment

GRADES = ["Over 8 dB", "3 to 8 dB", "Under 3 dB", "A source missing"]
VERDICTS = ["separated", "doubtful", "failed"]
FORGIVEN_SECONDS = 0.032  # BSS Eval's 512 taps at 16 kHz.


def sdr(truth: np.ndarray, sounds: np.ndarray, rate: int) -> np.ndarray:
    """BSS Eval's, of each sound against one source."""
    taps = int(FORGIVEN_SECONDS * rate)
    size = next_fast_len(len(truth) + taps, real=True)
    spectra = rfft(np.vstack([truth, sounds]), size)
    own, *crossed = irfft(spectra * spectra[0].conj(), size)[:, :taps]
    own[0] *= 1 + 1e-10
    explained = [cross @ solve_toeplitz(own, cross) for cross in crossed] / ((sounds**2).sum(axis=1) + 1e-30)
    return -10 * np.log10(1 / explained.clip(1e-10, 1 - 1e-10) - 1)


def paired_sdr(scene: Scene, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each source that gets an output: which one, and its SDR in the microphone and in that output."""
    microphones = scene.mix[np.arange(len(scene.truth)) * (scene.kind == "bleed")]
    table = np.array(
        [
            sdr(truth, np.vstack([heard, outputs]), scene.rate)
            for truth, heard in zip(scene.truth, microphones, strict=True)
        ]
    )
    sources, chosen = linear_sum_assignment(table[:, 1:], maximize=True)
    return chosen, table[sources, 0], table[sources, chosen + 1]


@dataclass
class Finding:
    name: str
    kind: str
    surplus: int  # Outputs less sources.
    gains: np.ndarray  # Of each source. One that is missing gains 0.
    verdict: str

    @property
    def grade(self) -> str:
        return "A source missing" if self.surplus < 0 else GRADES[np.digitize(self.gains.min(), [8, 3])]

    @property
    def honest(self) -> bool:
        return self.verdict != "separated" or self.gains.min() >= 3


def finding_for(scene: Scene, command: Path) -> Finding:
    with tempfile.TemporaryDirectory() as out:
        said = json.loads(harness.run([command, "separate", scene.folder / "mix.wav", "-o", out, "--json"]))
        outputs = np.array([soundfile.read(source["file"])[0] for source in said["sources"]])
    _, before, after = paired_sdr(scene, outputs)
    gains = np.pad(after - before, (0, len(scene.truth) - len(after)))
    # A close microphone at which nobody speaks keeps its track, which is no source.
    count = sum(bool(source["active"]) or said["mixing"] != "close" for source in said["sources"])
    return Finding(scene.folder.name, scene.kind, count - len(scene.truth), gains, said["verdict"])


def print_findings(findings: list[Finding]) -> None:
    groups = {kind: [f for f in findings if f.kind == kind] for kind in dict.fromkeys(f.kind for f in findings)}
    table = harness.Table("Scenes", "Too few", "Right", "Too many", "Gain, dB", "Honest")
    for kind, group in (groups | {"all": findings}).items():
        counts = (sum(np.sign(f.surplus) == sign for f in group) for sign in (-1, 0, 1))
        gains = [f.gains.mean() for f in group if len(f.gains) > 1]
        table.row(kind, *counts, f"{np.mean(gains):.1f}" if gains else "", sum(f.honest for f in group))
    print()
    # One source alone is never "separated".
    several = [f for f in findings if len(f.gains) > 1]
    table = harness.Table("The least gain".rjust(16), *VERDICTS)
    for grade in GRADES:
        table.row(grade, *(sum((f.grade, f.verdict) == (grade, verdict) for f in several) for verdict in VERDICTS))
    print()
    table = harness.Table("The worst ten".rjust(16), "Gain, dB", "Surplus outputs", "Verdict".rjust(9))
    for finding in sorted(several, key=lambda f: f.gains.mean())[:10]:
        table.row(finding.name, f"{finding.gains.mean():.1f}", finding.surplus, finding.verdict)


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("scenes", type=Path, nargs="+")
    arguments = parser.parse_args()
    scenes = (scene for root in arguments.scenes for scene in scenes_in(root))
    print_findings([finding_for(scene, arguments.build / "unmix") for scene in scenes])
