"""From Python's values to the library's."""

from enum import Enum
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from unmix._core import Error, most_channels

Floats = NDArray[np.floating[Any]]
Samples = NDArray[np.float32]
Choice = TypeVar("Choice", bound=Enum)
Record = TypeVar("Record")


def filled(record: Record, **fields: Any) -> Record:
    """Sets the fields that are not None. The others keep the library's defaults."""
    for name, value in fields.items():
        if value is None:
            continue
        try:
            setattr(record, name, value.item() if isinstance(value, np.generic) else value)
        except TypeError:
            raise TypeError(f"{name} cannot be {value!r}") from None
    return record


def choice(choices: type[Choice], name: str, what: str) -> Choice:
    if name not in choices.__members__:
        raise Error(f"{what} must be one of {', '.join(choices.__members__)}, not {name!r}")
    return choices[name]


def as_rate(rate: float) -> int:
    if not 0 < rate < 2**31 or rate != int(rate):
        raise Error(f"the rate must be a positive whole number of frames a second, not {rate!r}")
    return int(rate)


def as_frames(samples: ArrayLike, name: str = "samples") -> Floats:
    """Frames x channels, in float32 or float64. Copies only what is neither."""
    array = np.asarray(samples)
    if array.ndim not in (1, 2) or array.dtype.kind not in "fiu":
        raise Error(f"{name} must be real numbers as frames x channels, not {array.dtype} of shape {array.shape}")
    if array.ndim == 1:
        array = array[:, np.newaxis]
    if array.shape[1] > max(array.shape[0], most_channels):
        raise Error(f"{name} must be frames x channels, but the shape is {array.shape}: pass its transpose")
    if array.dtype.kind != "f" and array.itemsize <= 4:
        # Integers as audio files hold them: full scale becomes 1.
        half = 2.0 ** (8 * array.itemsize - 1)
        return (array.astype(np.float32) - (half if array.dtype.kind == "u" else 0)) / np.float32(half)
    return np.require(array, np.float32 if array.itemsize <= 4 else np.float64, "A")
