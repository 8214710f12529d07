"""The methods for mixtures by gains. The notes give each side's isolation: the mean signal-to-interference ratio."""

from functools import partial

import numpy as np
import soundfile
from picard import picard
from scipy.optimize import linear_sum_assignment
from sklearn.decomposition import FastICA

from speed.inputs import Sound
from speed.ours import python, separate, unmix
from speed.peers import file_to_files
from speed.row import GENERAL_GOAL, Growth, on_other_machines, rows
from speed.timing import call, program


def isolation(sound, estimates):
    """Of frames x sources, by how much of each source is in each."""
    step = max(1, len(estimates) // 100_000)
    truth = np.linalg.solve(sound.gains(), sound.load()[::step].T).T
    powers = np.linalg.lstsq(truth - truth.mean(axis=0), estimates[::step])[0] ** 2
    shares = powers / powers.sum(axis=0)
    best = shares[linear_sum_assignment(shares, maximize=True)]
    return f"{np.mean(10 * np.log10(best / (1 - best))):.0f} dB"


def isolation_of_files(sound, _printed, out):
    return isolation(sound, np.array([soundfile.read(path, dtype="float32")[0] for path in out.glob("*.wav")]).T)


def sklearn(samples, **settings):
    return FastICA(whiten_solver="eigh", random_state=0, **settings).fit_transform(samples)


def infomax(samples):
    # Our tolerance: picard's default is tighter, and slower.
    return picard(samples.T.astype(float), ortho=False, extended=True, tol=1e-5, random_state=0)[2].T


def in_memory(name, method):
    return call(name, lambda sound: partial(method, sound.load()), isolation)


def after_imports(name, method):
    return call(name, lambda sound: partial(file_to_files, sound, method))


def estimator(kind):
    return python(lambda sound: partial(kind(random_state=0).fit_transform, sound.load()), isolation)


def named(method):
    return separate(f"-n {{sources}} --method {method}", isolation_of_files)


ITPP = partial(program, "IT++", "bench_itpp {files} {out}", judge=isolation_of_files)
WHOLE_COMMANDS = [program("scikit-learn", "python -m speed.sklearn_command {files} {out}"), ITPP()]
SKLEARN = after_imports("scikit-learn", sklearn)
DEFLATION = after_imports("scikit-learn, kurtosis by deflation", partial(sklearn, fun="cube", algorithm="deflation"))

STEREO, MINUTE, MUSIC = Sound(2, 2, 10), Sound(8, 8, 60), Sound(4, 4, 30, 96000, music=True)
FILES = [STEREO, Sound(7, 7, 10), Sound(3, 3, 60), MINUTE, MUSIC, Sound(2, 2, 600)]
FITTING = rows(
    "FastICA in memory",
    20,
    estimator(unmix.FastICA),
    [in_memory("scikit-learn", sklearn), ITPP(prints_seconds=True)],
    *(*FILES, Sound(2, 2, 1), Sound(4, 4, 10, 8000), Sound(16, 16, 60), Sound(32, 32, 10)),
)

ROWS = [
    *FITTING,
    *on_other_machines(FITTING[1]),
    *rows("--method fastica", 6, named("fastica"), WHOLE_COMMANDS, *FILES),
    *rows("--method fastica, the peer's imports free", 1, named("fastica"), [SKLEARN], *FILES),
    *rows("Infomax in memory", 10, estimator(unmix.Infomax), [in_memory("picard", infomax)], *FILES[:3]),
    *rows("--method infomax", 10, named("infomax"), [after_imports("picard", infomax)], *FILES[:3]),
    *rows("--method kurtosis", GENERAL_GOAL, named("kurtosis"), [DEFLATION], STEREO, MINUTE),
    *rows("--method map", 1, named("map"), [SKLEARN], STEREO, MINUTE),
    *(Growth(f"--method {name}", named(name), Sound(2, 2, 600)) for name in ("fastica", "infomax", "kurtosis", "map")),
]
