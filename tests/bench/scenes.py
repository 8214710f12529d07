"""Scenes with ground truth. Each is a folder with mix.wav, and ref_1.wav, ref_2.wav, ...: each source alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile


@dataclass
class Scene:
    folder: Path
    rate: int
    mix: np.ndarray  # channels x frames
    truth: np.ndarray  # sources x frames

    @property
    def kind(self) -> str:
        return self.folder.name.split("_")[0]


def scenes_in(root: Path, pattern: str = "*") -> Iterator[Scene]:
    for path in sorted(root.glob(f"{pattern}/mix.wav")):
        mix, rate = soundfile.read(path)
        truth = np.array([soundfile.read(source)[0] for source in sorted(path.parent.glob("ref_*.wav"))])
        yield Scene(path.parent, rate, mix.T, truth)
