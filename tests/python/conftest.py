import os
from pathlib import Path

import numpy as np
import pytest

import unmix

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def build():
    return ROOT / os.environ.get("BUILD_DIR", "build")


@pytest.fixture(scope="session")
def party():
    """Two voices, each as the first microphone hears it; their mixture on two microphones; and the rate."""
    (first, rate), (second, _) = (unmix.read(ROOT / "samples" / name) for name in ("john.flac", "cori.flac"))
    voices = np.c_[first[: 6 * rate], second[: 6 * rate]] * np.float32(0.5)
    return voices, np.ascontiguousarray(voices @ np.float32([[1, 0.4], [1, 1.6]])), rate


@pytest.fixture
def random():
    return np.random.default_rng(0)
