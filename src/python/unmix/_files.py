"""Audio files."""

import json
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Unpack

from numpy.typing import ArrayLike

import unmix._core as _core
from unmix._arguments import Samples, as_frames, as_rate, choice
from unmix._separate import Options, PathLike, core_options

Format = Literal["float", "pcm16", "pcm24", "flac"]


def as_paths(paths: PathLike | Sequence[PathLike]) -> list[PathLike]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not listed:
        raise _core.Error("no file was given")
    return listed


def read(paths: PathLike | Sequence[PathLike]) -> tuple[Samples, int]:
    """The samples, as frames x channels, and the rate. Several files are the channels of one recording.

    Warns of any damage that was found.
    """
    samples, rate, notes = _core.read(as_paths(paths))
    for note in notes:
        warnings.warn(os.fsdecode(note), stacklevel=2)
    return samples, rate


def write(path: PathLike, samples: ArrayLike, rate: float, format: Format | None = None) -> None:
    """Writes frames x channels, or one channel, whole or not at all: as float WAV, or as FLAC if named so.

    Samples too loud for an integer format are all lowered by one gain, with a warning. NaN or infinity is an error.
    """
    name = format or ("flac" if Path(path).suffix.lower() == ".flac" else "float")
    gain = _core.write(path, as_frames(samples), as_rate(rate), choice(_core.Format, name, "format"))
    if gain < 1:
        warnings.warn(f"{os.fspath(path)} was scaled by {gain:.3g} so that it does not clip", stacklevel=2)


def separate_files(
    paths: PathLike | Sequence[PathLike],
    folder: PathLike = "",
    *,
    format: Format = "float",
    force: bool = False,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Does what `unmix separate` does, in bounded memory, and returns what it prints with `--json`."""
    encoding = choice(_core.Format, format, "format")
    return json.loads(
        _core.separate_files(as_paths(paths), folder, encoding, force, core_options(options), options.get("progress"))
    )
