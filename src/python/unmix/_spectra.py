"""The room methods on a short-time Fourier transform of your own, with pyroomacoustics' shapes and names."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

import unmix._core as _core
from unmix._separate import Options, core_options

Spectra = NDArray[np.complexfloating[Any, Any]]


def run(X: ArrayLike, options: Options) -> Spectra:
    spectra = np.asarray(X)
    if spectra.ndim != 3 or spectra.dtype.kind != "c" or spectra.size == 0 or spectra.shape[2] > _core.most_channels:
        raise _core.Error(
            f"X must be complex, as frames x bins x channels, not {spectra.dtype} of shape {spectra.shape}"
        )
    sources = _core.separate_spectra(np.require(spectra, np.complex64, ["C", "A"]), core_options(options))
    return np.asarray(sources, spectra.dtype).reshape(*spectra.shape[:2], -1)


def auxiva(
    X: ArrayLike,
    n_src: int | None = None,
    n_iter: int | None = None,
    *,
    model: Literal["laplace", "gauss"] = "laplace",
    mic_index: int = 0,
    threads: int | None = None,
) -> Spectra:
    """Independent vector analysis. Frames x bins x channels in; frames x bins x sources out, as `mic_index` heard."""
    return run(
        X, Options(method="auxiva", sources=n_src, iterations=n_iter, prior=model, reference=mic_index, threads=threads)
    )


def ilrma(
    X: ArrayLike,
    n_src: int | None = None,
    n_iter: int | None = None,
    *,
    n_components: int | None = None,
    mic_index: int = 0,
    seed: int = 0,
    threads: int | None = None,
) -> Spectra:
    """Like `auxiva`, but each source's power is a sum of `n_components` spectra."""
    options = Options(
        sources=n_src, iterations=n_iter, bases=n_components, reference=mic_index, seed=seed, threads=threads
    )
    return run(X, {**options, "method": "ilrma"})


def fastmnmf(
    X: ArrayLike,
    n_src: int | None = None,
    n_iter: int | None = None,
    *,
    n_components: int | None = None,
    mic_index: int = 0,
    seed: int = 0,
    threads: int | None = None,
) -> Spectra:
    """Like `ilrma`, but a source may come from every direction, and `n_src` may exceed the channels."""
    options = Options(
        sources=n_src, iterations=n_iter, bases=n_components, reference=mic_index, seed=seed, threads=threads
    )
    return run(X, {**options, "method": "fastmnmf"})
