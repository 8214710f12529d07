"""Scores the default beside the best peer on scenes with ground truth (see scenes.py), and lists the worst ten.

A scene's kind is its name up to the first underscore. "panned" is mixed by gains. In "bleed" the truth of a source is
what its own microphone hears; otherwise, what the first one hears. The peers' scores are kept in each scene's folder.
"""

import json
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import Pool
from pathlib import Path

import harness
import numpy as np
import pyroomacoustics
import soundfile
from fast_bss_eval.numpy import sdr_loss
from picard import picard
from scenes import Scene, scenes_in
from scipy.optimize import linear_sum_assignment
from scipy.signal import istft, stft
from sklearn.decomposition import FastICA
from ssspy.bss.cacgmm import CACGMM
from threadpoolctl import threadpool_limits


@dataclass
class Outcome:
    name: str
    kind: str
    ours: float
    peer: float

    @property
    def lead(self) -> float:
        return self.ours - self.peer


def gain_db(scene: Scene, estimates: np.ndarray) -> float:
    """In BSS Eval SDR over the microphone, as the mean of the sources."""
    microphones = scene.mix if scene.kind == "bleed" else scene.mix[[0] * len(scene.truth)]
    before, after = (-sdr_loss(sounds, scene.truth, pairwise=True, clamp_db=100) for sounds in (microphones, estimates))
    return float(after[linear_sum_assignment(after, maximize=True)].mean() - before.diagonal().mean())


def by_unmix(scene: Scene, command: Path) -> np.ndarray:
    with tempfile.TemporaryDirectory() as out:
        harness.run([command, "separate", scene.folder / "mix.wav", "-n", str(len(scene.truth)), "-o", out])
        return np.array([soundfile.read(path)[0] for path in Path(out).glob("*.wav")])


def fastmnmf2(scene: Scene, spectra: np.ndarray) -> np.ndarray:
    np.random.seed(0)  # noqa: NPY002 - pyroomacoustics draws from the global generator.
    count = len(scene.truth)
    images = pyroomacoustics.bss.fastmnmf2(spectra.T.copy(), count, n_iter=100, mic_index="all").transpose(0, 3, 2, 1)
    heard_at = np.linalg.norm(images, axis=(2, 3)).argmax(axis=0) if scene.kind == "bleed" else 0
    return images[heard_at, np.arange(count)]


def cacgmm(scene: Scene, spectra: np.ndarray) -> np.ndarray:
    return CACGMM(len(scene.truth), record_loss=False, rng=np.random.default_rng(0))(spectra, n_iter=50)


def on_frames(milliseconds: int, method: Callable, scene: Scene) -> np.ndarray:
    hop = milliseconds * scene.rate // 4000
    spectra = stft(scene.mix, nperseg=4 * hop, noverlap=3 * hop)[2]
    return istft(method(scene, spectra / spectra.std()), nperseg=4 * hop, noverlap=3 * hop)[1][:, : scene.mix.shape[1]]


def by_peers(scene: Scene) -> dict[str, np.ndarray]:
    """The settings that have done best on each kind of scene."""
    count, channels = len(scene.truth), len(scene.mix)
    if scene.kind == "panned":
        return {
            "FastICA": FastICA(count, random_state=0).fit_transform(scene.mix.T).T,
            "Picard": picard(scene.mix, n_components=count, ortho=False, extended=True, random_state=0)[2],
        }
    if count > channels:
        return {"cACGMM": on_frames(128, cacgmm, scene)}
    lengths = [512] if scene.kind == "bleed" else [256, 512] if channels == 2 else [256]
    return {f"FastMNMF2, {length} ms": on_frames(length, fastmnmf2, scene) for length in lengths}


def peer_gain_db(scene: Scene) -> float:
    kept = scene.folder / "peers.json"
    if not kept.exists():
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            kept.write_text(json.dumps({name: gain_db(scene, found) for name, found in by_peers(scene).items()}))
    return max(json.loads(kept.read_text()).values())


def print_outcomes(outcomes: list[Outcome]) -> None:
    worst = sorted(outcomes, key=lambda outcome: outcome.lead)[:10]
    groups = {kind: [o for o in outcomes if o.kind == kind] for kind in dict.fromkeys(o.kind for o in outcomes)}
    groups |= {"all": outcomes, "the worst ten": worst} | {outcome.name: [outcome] for outcome in worst}
    table = harness.Table("Scenes".rjust(16), "Count", "Gain, dB", "The peer's", "Lead", "Behind in")
    for name, group in groups.items():
        means = np.mean([(outcome.ours, outcome.peer, outcome.lead) for outcome in group], axis=0)
        table.row(name, len(group), *(f"{mean:.1f}" for mean in means), sum(outcome.lead < 0 for outcome in group))


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("pattern", nargs="?", default="*", help="a glob for the scenes' names")
    arguments = parser.parse_args()
    scenes = list(scenes_in(arguments.scenes, arguments.pattern))
    with Pool() as pool:
        peers = pool.map(peer_gain_db, scenes, chunksize=1)
    ours = [gain_db(scene, by_unmix(scene, arguments.build / "unmix")) for scene in scenes]
    print_outcomes([Outcome(s.folder.name, s.kind, *gains) for s, *gains in zip(scenes, ours, peers, strict=True)])
