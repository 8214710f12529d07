"""The peers and baselines that several topics share. Python's peers are not charged for starting or importing."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyroomacoustics
import soundfile
from scipy.signal import istft, stft
from ssspy.bss.cacgmm import CACGMM
from ssspy.bss.ilrma import GaussILRMA
from ssspy.bss.iva import AuxLaplaceIVA

from speed.inputs import Sound
from speed.options import SCRATCH
from speed.timing import Contender, Timing, iterated, program

REAL_TIME = Contender("real time", lambda sound: Timing(sound.seconds))
MOST_CHANNELS = 8  # With more, the room methods' peers need gigabytes; they are spared the rest.


def convert_by_sox(sound: Sound) -> Timing:
    copies = [program("sox", f"sox {file} -e float -b 32 {{out}}/copy.wav") for file in sound.files]
    return Timing(sum(copy.time(sound).seconds for copy in copies))


SOX = Contender("sox, to float WAV", convert_by_sox)


def file_to_files(sound: Sound, separate: Callable[[np.ndarray], np.ndarray]) -> None:
    """`separate` takes frames x channels, and gives frames x sources."""
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        for index, source in enumerate(separate(sound.load()).T):
            soundfile.write(Path(folder, f"{index}.wav"), source, sound.rate, "FLOAT")


def frames_of(sound: Sound) -> dict[str, int]:
    """256 ms, and a quarter of that apart."""
    hop = round(0.064 * sound.rate)
    return {"nperseg": 4 * hop, "noverlap": 3 * hop}


def spectra_of(sound: Sound, samples: np.ndarray) -> np.ndarray:
    """As frames x bins x channels."""
    spectra = stft(samples.T.astype(float), **frames_of(sound))[2].T.copy()
    return spectra / spectra.std()


def ssspy(method: Callable, **settings: object) -> Callable:
    """With pyroomacoustics' shapes."""
    return lambda spectra, n_src, n_iter: method(record_loss=False, **settings)(spectra.T, n_iter=n_iter).T


def cacgmm(spectra: np.ndarray, n_src: int, n_iter: int) -> np.ndarray:
    return CACGMM(n_sources=n_src, record_loss=False)(spectra.T, n_iter=n_iter).T


ROOM_METHODS = {
    "auxiva": {
        "pyroomacoustics": pyroomacoustics.bss.auxiva,
        "ssspy": ssspy(AuxLaplaceIVA),
        "ssspy, ISS": ssspy(AuxLaplaceIVA, spatial_algorithm="ISS"),
    },
    "ilrma": {"pyroomacoustics": pyroomacoustics.bss.ilrma, "ssspy": ssspy(GaussILRMA, n_basis=2)},
    "fastmnmf": {"pyroomacoustics FastMNMF2": pyroomacoustics.bss.fastmnmf2},
}


def whole_run(name: str, method: Callable, iterations: int) -> Contender:
    """A room method, from a file to files."""

    def job(sound: Sound, n_iter: int) -> None:
        def separate(samples: np.ndarray) -> np.ndarray:
            spectra = spectra_of(sound, samples[:, :MOST_CHANNELS])
            return istft(method(spectra, n_src=sound.sources, n_iter=n_iter).T, **frames_of(sound))[1].T

        file_to_files(sound, separate)

    def time_it(sound: Sound) -> Timing:
        is_quick = sound.channels**2 * sound.seconds * sound.rate < 1e6  # Then more iterations steady the estimate.
        timing = iterated(name, lambda _: partial(job, sound), (1, 12 if is_quick else 4), iterations).time(sound)
        spared = f", on {MOST_CHANNELS} of the channels" if sound.channels > MOST_CHANNELS else ""
        return replace(timing, note=timing.note + spared)

    return Contender(name, time_it, piece=lambda sound: sound.lasting(min(sound.seconds, 16)))


FASTMNMF2 = whole_run("pyroomacoustics FastMNMF2", pyroomacoustics.bss.fastmnmf2, 100)
CLUSTERING = whole_run("ssspy cACGMM", cacgmm, 50)


def clustering_in_memory(sound: Sound) -> Callable:
    """On 64 ms frames."""
    spectra = stft(sound.load().T.astype(float), nperseg=1024, noverlap=768)[2].T
    return partial(cacgmm, spectra / spectra.std(), sound.sources)


CLUSTERING_A_PIECE = replace(
    iterated("ssspy cACGMM", clustering_in_memory, (1, 4), 50),
    piece=lambda sound: replace(sound, seconds=10, rate=16000, encoding="FLOAT"),
)
