"""What the scikit-learn estimators share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

import unmix._core as _core
from unmix._arguments import Floats
from unmix._parameters import check_parameters

RandomState = int | np.random.RandomState | None
DTYPES = [np.float64, np.float32]
NO_OFFSET = np.empty(0)


def training_data(estimator: BaseEstimator, X: ArrayLike) -> Floats:
    """The library finds NaN in a pass that it makes anyway."""
    check_parameters(estimator)
    return np.require(
        validate_data(estimator, X, dtype=DTYPES, ensure_all_finite=False, ensure_min_samples=2), None, "A"
    )


def new_data(estimator: BaseEstimator, X: ArrayLike, *, check_finite: bool = False) -> Floats:
    check_is_fitted(estimator)
    return np.require(validate_data(estimator, X, dtype=DTYPES, ensure_all_finite=check_finite, reset=False), None, "A")


def new_codes(estimator: BaseEstimator, X: ArrayLike) -> Floats:
    check_is_fitted(estimator)
    return np.require(check_array(X, dtype=DTYPES), None, "A")


def like(data: Floats, result: Any) -> Floats:
    return result.astype(data.dtype, copy=False)


def affine(X: Floats, matrix: Floats, *, before: Floats = NO_OFFSET, after: Floats = NO_OFFSET) -> Floats:
    """(X - before) @ matrix.T + after"""
    return like(X, _core.affine(X, before, matrix, after))


def seed_from(random_state: RandomState) -> int:
    if isinstance(random_state, int):
        return random_state
    return int(check_random_state(random_state).randint(2**31))


class Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Gives float32 for float32, and names its outputs after its class."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
