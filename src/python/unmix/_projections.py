"""PCA and the other projections, as scikit-learn estimators."""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import sklearn.decomposition
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

import unmix._core as _core
from unmix._arguments import Floats, filled
from unmix._estimator import (
    DTYPES,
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
    COUNT,
    NONE,
    NOT_NEGATIVE,
    RANDOM_STATE,
    SHARE,
    WHOLE,
    Rules,
    check_parameters,
    one_of,
)


class PCA(sklearn.decomposition.PCA):
    """`sklearn.decomposition.PCA` for dense data, with the same parameters and attributes, and `mahalanobis`.

    It is never randomised, so the parameters that choose and tune a solver make no difference.
    """

    _rules: ClassVar[Rules] = {
        "n_components": COUNT | SHARE | one_of("mle") | NONE,
        "copy": BOOLEAN,
        "whiten": BOOLEAN,
        "svd_solver": one_of("auto", "full", "covariance_eigh", "arpack", "randomized"),
        "tol": NOT_NEGATIVE,
        "iterated_power": WHOLE | one_of("auto"),
        "n_oversamples": COUNT,
        "power_iteration_normalizer": one_of("auto", "QR", "LU", "none"),
        "random_state": RANDOM_STATE,
    }

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learns from X, as samples x features."""
        self._fit_data(training_data(self, X))
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Floats:
        """Learns from X, and returns its scores as samples x components."""
        data = training_data(self, X)
        self._fit_data(data)
        return self._scores(data)

    def transform(self, X: ArrayLike) -> Floats:
        """The scores of X, as samples x components."""
        return self._scores(new_data(self, X))

    def mahalanobis(self, X: ArrayLike) -> Floats:
        """Each sample's distance from the mean, in standard deviations of `get_covariance()`. Not squared."""
        data = new_data(self, X)
        return self._model().mahalanobis(data)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        tags.array_api_support = False
        return tags

    def _fit_data(self, data: Floats) -> None:
        options = _core.PcaOptions()
        if self.n_components == "mle":
            options.most_likely = True
        elif isinstance(self.n_components, Integral):
            filled(options, components=self.n_components)
        else:
            filled(options, variance_share=self.n_components)
        found = _core.principal_components(data, options)
        self.mean_ = like(data, found.mean)
        self.components_ = like(data, found.components)
        self.explained_variance_ = like(data, found.variances)
        self.explained_variance_ratio_ = self.explained_variance_ / (found.total_variance or 1)
        self.singular_values_ = np.sqrt(self.explained_variance_ * (len(data) - 1))
        self.noise_variance_ = data.dtype.type(found.noise_variance)
        self.n_components_ = len(self.components_)
        self.n_samples_ = len(data)

    def _model(self) -> _core.Pca:
        return filled(
            _core.Pca(),
            mean=self.mean_,
            components=self.components_,
            variances=self.explained_variance_,
            noise_variance=self.noise_variance_,
            whiten=self.whiten,
        )

    def _scores(self, data: Floats) -> Floats:
        return like(data, self._model().transform(data))


class LDA(ClassifierMixin, Transformer):
    """Fisher's linear discriminant, as a projection and as a classifier.

    The parameters and attributes are those of scikit-learn's `LinearDiscriminantAnalysis` with its default solver.
    """

    _rules: ClassVar[Rules] = {
        "n_components": COUNT | NONE,
        "priors": ARRAY | NONE,
        "tol": NOT_NEGATIVE,
    }

    def __init__(self, n_components: int | None = None, *, priors: ArrayLike | None = None, tol: float = 1e-4) -> None:
        self.n_components = n_components
        self.priors = priors
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learns from X, as samples x features, and each sample's class."""
        check_parameters(self)
        data, targets = validate_data(self, X, y, dtype=DTYPES, ensure_all_finite=False, ensure_min_samples=2)
        check_classification_targets(targets)
        self.classes_, labels = np.unique(targets, return_inverse=True)
        priors = None if self.priors is None else np.asarray(self.priors, float)
        options = filled(_core.LdaOptions(), priors=priors, tolerance=self.tol)
        found = _core.linear_discriminant(np.require(data, None, "A"), labels.astype(np.int32), options)
        if (self.n_components or 0) > min(len(self.classes_) - 1, data.shape[1]):
            raise ValueError("n_components cannot be larger than min(n_features, n_classes - 1).")
        self.priors_ = like(data, found.priors)
        self.means_ = like(data, found.class_means)
        self.xbar_ = like(data, found.mean)
        self.scalings_ = like(data, found.directions.T)
        self.explained_variance_ratio_ = like(data, found.shares[: self.n_components])
        self.coef_, self.intercept_ = like(data, found.weights), like(data, found.intercepts)
        if len(self.classes_) == 2:
            self.coef_, self.intercept_ = np.diff(self.coef_, axis=0), np.diff(self.intercept_)
        self._n_features_out = len(self.explained_variance_ratio_)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """X along the discriminant directions, as samples x components."""
        return affine(new_data(self, X), self.scalings_.T[: self._n_features_out], before=self.xbar_)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Each class's log posterior, less a constant; with two classes, the log odds of the second."""
        scores = affine(new_data(self, X), self.coef_) + self.intercept_
        return scores.ravel() if len(self.classes_) == 2 else scores

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        scores = self.decision_function(X)
        return log_softmax(np.c_[np.zeros_like(scores), scores] if scores.ndim == 1 else scores, axis=1)

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]


class NonlinearPCA(Transformer):
    """An autoencoder with one layer of `hidden_units` on each side of a bottleneck of `n_components`.

    `loss_` is the mean squared distance from a training sample to its reconstruction.
    """

    _rules: ClassVar[Rules] = {
        "n_components": COUNT,
        "hidden_units": COUNT,
        "max_iter": COUNT,
        "random_state": RANDOM_STATE,
    }
    _defaults = _core.NonlinearPcaOptions

    def __init__(
        self,
        n_components: int = _defaults().components,
        *,
        hidden_units: int = _defaults().hidden_units,
        max_iter: int = _defaults().iterations,
        random_state: RandomState = None,
    ) -> None:
        self.n_components = n_components
        self.hidden_units = hidden_units
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learns from X, as samples x features."""
        data = training_data(self, X)
        options = filled(
            _core.NonlinearPcaOptions(),
            components=self.n_components,
            hidden_units=self.hidden_units,
            iterations=self.max_iter,
            seed=seed_from(self.random_state),
        )
        found = _core.nonlinear_pca(data, options)
        self.encoder_ = {"hidden": found.encoder.hidden, "output": found.encoder.output}
        self.decoder_ = {"hidden": found.decoder.hidden, "output": found.decoder.output}
        self.loss_ = found.error
        self.n_iter_ = found.iterations
        self._n_features_out = self.n_components
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The coordinates of X on the surface, as samples x components."""
        data = new_data(self, X)
        return like(data, filled(_core.Network(), **self.encoder_)(data))

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """The points of the surface at these coordinates, as samples x features."""
        codes = new_codes(self, X)
        return like(codes, filled(_core.Network(), **self.decoder_)(codes))


class FeatureClusters(Transformer):
    """k-means over the features. The mean of each cluster is a new feature; `labels_` gives each feature's cluster."""

    _rules: ClassVar[Rules] = {
        "n_clusters": COUNT,
        "n_init": COUNT,
        "max_iter": COUNT,
        "random_state": RANDOM_STATE,
    }
    _defaults = _core.FeatureClusterOptions

    def __init__(
        self,
        n_clusters: int = _defaults().clusters,
        *,
        n_init: int = _defaults().starts,
        max_iter: int = _defaults().iterations,
        random_state: RandomState = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learns from X, as samples x features."""
        data = training_data(self, X)
        options = filled(
            _core.FeatureClusterOptions(),
            clusters=self.n_clusters,
            starts=self.n_init,
            iterations=self.max_iter,
            seed=seed_from(self.random_state),
        )
        found = _core.cluster_features(data, options)
        self.labels_ = np.array(found.labels)
        self.inertia_ = found.inertia
        self.n_iter_ = found.iterations
        self._n_features_out = self.n_clusters
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The mean of each cluster's features, as samples x clusters."""
        data = new_data(self, X)
        return like(data, filled(_core.FeatureClusters(), labels=self.labels_.tolist()).transform(data))

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """Gives each feature the value of its cluster."""
        means = new_codes(self, X)
        return like(means, filled(_core.FeatureClusters(), labels=self.labels_.tolist()).inverse_transform(means))
