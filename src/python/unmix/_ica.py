"""Independent component analysis, as scikit-learn estimators."""

import warnings
from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np
import sklearn.decomposition
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

import unmix._core as _core
from unmix._arguments import Floats, filled
from unmix._estimator import (
    NO_OFFSET,
    RandomState,
    Transformer,
    affine,
    like,
    new_codes,
    new_data,
    seed_from,
    training_data,
)
from unmix._parameters import (
    ARRAY,
    BOOLEAN,
    CALLABLE,
    COUNT,
    DICT,
    FALSE,
    NONE,
    NOT_NEGATIVE,
    POSITIVE,
    RANDOM_STATE,
    Rules,
    one_of,
)

Contrast = Callable[[Floats], tuple[Floats, Floats]]


class _Ica(Transformer):
    _method: ClassVar[str]
    _rules: ClassVar[Rules] = {
        "n_components": COUNT | NONE,
        "max_iter": COUNT,
        "tol": POSITIVE | NONE,
        "random_state": RANDOM_STATE,
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        max_iter: int = 200,
        tol: float | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.n_components = n_components
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learns from X, as samples x features."""
        self._fit_data(training_data(self, X))
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        """Learns from X, and returns its sources as samples x components."""
        data = training_data(self, X)
        if data.dtype == np.float64 or not self._is_plain():
            self._fit_data(data)
            return self._sources(data)
        found, sources = _core.fit_transform_singles(data, self._options(), self._contrast())
        self._keep(found, data)
        return sources

    def transform(self, X: ArrayLike, copy: bool = True) -> Floats:
        """The sources of X, as samples x components. X is never changed."""
        return self._sources(new_data(self, X, check_finite=True))

    def inverse_transform(self, X: ArrayLike, copy: bool = True) -> Floats:
        """Mixes sources back into samples x features."""
        return affine(new_codes(self, X), self.mixing_, after=getattr(self, "mean_", NO_OFFSET))

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def _is_plain(self) -> bool:
        """Whether the sources are just what the library's unmixing matrix gives."""
        return True

    def _contrast(self) -> Contrast | None:
        return None

    def _options(self) -> _core.IcaOptions:
        return filled(
            _core.IcaOptions(),
            method=_core.Method[self._method],
            components=self.n_components,
            iterations=self.max_iter,
            tolerance=None if self.tol is None else max(self.tol, 1e-300),
            seed=seed_from(self.random_state),
        )

    def _fit_data(self, data: Floats) -> None:
        self._keep(_core.fit_ica(data, self._options(), self._contrast()), data)

    def _keep(self, found: _core.Ica, data: Floats) -> None:
        self.components_ = like(data, found.unmixing)
        self.mixing_ = like(data, found.mixing)
        self.mean_ = like(data, found.mean)
        self.whitening_ = like(data, found.whitening)
        self.n_iter_ = found.iterations
        rank = len(self.components_)
        if rank < (self.n_components or min(len(data) - 1, data.shape[1])):
            warnings.warn(f"n_components is too large for the data's rank: it will be set to {rank}", stacklevel=2)
        if not found.converged:
            message = f"{type(self).__name__} did not converge. Consider increasing tol or max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

    def _sources(self, data: Floats) -> Floats:
        mean = getattr(self, "mean_", np.zeros(data.shape[1]))
        if data.dtype == np.float64:
            return affine(data, self.components_, before=mean)
        return _core.transform_singles(filled(_core.Ica(), mean=mean, unmixing=self.components_), data)


class FastICA(_Ica, sklearn.decomposition.FastICA):
    """`sklearn.decomposition.FastICA`, with the same parameters and attributes.

    `whiten_solver` makes no difference. There are never more components than the rank of the data.
    """

    _method = "fastica"
    _rules: ClassVar[Rules] = {
        **_Ica._rules,
        "algorithm": one_of("parallel", "deflation"),
        "whiten": one_of("unit-variance", "arbitrary-variance") | FALSE,
        "fun": one_of("logcosh", "exp", "cube") | CALLABLE,
        "fun_args": DICT | NONE,
        "tol": NOT_NEGATIVE,
        "w_init": ARRAY | NONE,
        "whiten_solver": one_of("svd", "eigh"),
    }
    __init__ = sklearn.decomposition.FastICA.__init__

    def _is_plain(self) -> bool:
        return self.whiten != "arbitrary-variance"

    def _contrast(self) -> Contrast | None:
        def contrast(outputs: Floats) -> tuple[Floats, Floats]:
            values, slopes = self.fun(outputs, **(self.fun_args or {}))
            return np.asarray(values, float), np.asarray(slopes, float).ravel()

        return contrast if callable(self.fun) else None

    def _options(self) -> _core.IcaOptions:
        alpha = (self.fun_args or {}).get("alpha", 1.0)
        if not 1 <= alpha <= 2:
            raise ValueError("alpha must be in [1,2]")
        if not self.whiten and self.n_components is not None:
            warnings.warn("Ignoring n_components with whiten=False.", stacklevel=2)
        return filled(
            super()._options(),
            whiten=bool(self.whiten),
            deflation=self.algorithm == "deflation",
            contrast=None if callable(self.fun) else _core.Contrast[self.fun.replace("cube", "kurtosis")],
            alpha=alpha,
            start=None if self.w_init is None else np.atleast_2d(np.asarray(self.w_init, float)),
        )

    def _keep(self, found: _core.Ica, data: Floats) -> None:
        super()._keep(found, data)
        # scikit-learn whitens to unit length, not unit variance.
        length = len(data) ** 0.5
        self.whitening_ /= length
        if self.whiten == "arbitrary-variance":
            self.components_ /= length
            self.mixing_ *= length
        elif not self.whiten:
            del self.mean_, self.whitening_


class Infomax(_Ica):
    """Maximum-likelihood ICA, whose outputs need not be uncorrelated. They keep their most likely scale.

    `extended` allows sources that are flatter than a Gaussian, as well as peakier. The attributes are FastICA's.
    """

    _method = "infomax"
    _rules: ClassVar[Rules] = {**_Ica._rules, "extended": BOOLEAN}

    def __init__(
        self,
        n_components: int | None = None,
        *,
        extended: bool = True,
        max_iter: int = 500,
        tol: float | None = None,
        random_state: RandomState = None,
    ) -> None:
        super().__init__(n_components, max_iter=max_iter, tol=tol, random_state=random_state)
        self.extended = extended

    def _options(self) -> _core.IcaOptions:
        return filled(super()._options(), extended=self.extended)


class KurtosisICA(_Ica):
    """Gradient ascent on the magnitude of kurtosis, one direction at a time. The attributes are FastICA's."""

    _method = "kurtosis"


class NoisyICA(_Ica):
    """ICA of sparse sources in Gaussian noise. `transform` gives the most probable sources, and is not linear.

    Beside FastICA's attributes it has `noise_variance_`, and `activity_`: 1 for a Laplace source, less if sparser.
    """

    _method = "map"

    def _is_plain(self) -> bool:
        return False

    def _keep(self, found: _core.Ica, data: Floats) -> None:
        super()._keep(found, data)
        self.noise_variance_ = found.noise_variance
        self.activity_ = found.activity

    def _sources(self, data: Floats) -> Floats:
        model = filled(
            _core.Ica(),
            mean=self.mean_,
            unmixing=self.components_,
            mixing=self.mixing_,
            noise_variance=self.noise_variance_,
            activity=self.activity_,
        )
        return like(data, model.transform(data))
