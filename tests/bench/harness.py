"""What the benchmarks share: options, speech, commands and tables."""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from scipy.signal import resample_poly

ROOT = Path(__file__).resolve().parents[2]
GUITAR = ROOT / "samples/guitar.flac"
RATE = 16000


def parser(description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    result.add_argument("--audio", type=Path, help="a folder of speech to use in place of the samples")
    return result


def import_unmix(build: Path) -> Any:
    """The package in the build folder, or else the installed one."""
    sys.path.insert(0, str(build / "python"))
    import unmix

    return unmix


def speech(count: int, seconds: float, folder: Path | None = None) -> np.ndarray:
    """Talkers of unit variance at RATE, as count x frames."""
    files = sorted(p for p in (folder or ROOT / "samples").iterdir() if p.suffix in (".flac", ".wav"))
    return sounds([path for path in files if path != GUITAR], count, seconds)


def sounds(files: Sequence[Path], count: int, seconds: float) -> np.ndarray:
    """The same from any files. One that is used again is shifted and changed in speed."""
    sources = np.empty((count, int(seconds * RATE)), np.float32)
    for index, source in enumerate(sources):
        samples, rate = soundfile.read(files[index % len(files)], always_2d=True)
        reuse = index // len(files)
        sound = resample_poly(samples[:, 0], RATE * (20 + reuse), rate * 20)
        source[:] = np.resize(np.roll(sound, reuse * len(sound) // 7), len(source))
        source /= source.std()
    return sources


def run(command: Sequence[str | os.PathLike[str]]) -> str:
    """Runs a command that must succeed, and returns what it printed."""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


class Table:
    """Prints a Markdown table, a row at a time."""

    def __init__(self, *headings: str) -> None:
        self.widths = [max(len(heading), 7) for heading in headings]
        self.row(*headings)
        self.row(*("-" * width for width in self.widths))

    def row(self, *cells: object) -> None:
        texts = [f"{cell:.{3 if abs(cell) < 100 else 5}g}" if isinstance(cell, float) else str(cell) for cell in cells]
        print("| " + " | ".join(map(str.rjust, texts, self.widths)) + " |", flush=True)
