"""UNMIX_INSTRUCTIONS, which is read once in a process."""

import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

SCRIPT = """
import sys, numpy, unmix
samples = numpy.random.default_rng(0).laplace(size=(16000, 2)) @ [[1, 0.5], [0.3, 1]]
numpy.savetxt(sys.stdout, unmix.separate(samples, 16000, method="fastica").sources)
"""


def run_with(name):
    environment = {**os.environ, "UNMIX_INSTRUCTIONS": name}
    return subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True)


def test_other_instructions_differ_only_by_rounding():
    portable, vectors = (np.loadtxt(io.StringIO(run_with(name).stdout)) for name in ("portable", "avx2"))
    assert portable.shape == (16000, 2)
    np.testing.assert_allclose(portable, vectors, atol=1e-3)
    assert np.array_equal(portable, vectors) == ("avx2" not in Path("/proc/cpuinfo").read_text())


def test_an_unknown_name_is_refused():
    assert "UNMIX_INSTRUCTIONS must be portable, avx2 or avx512, not mmx" in run_with("mmx").stderr
