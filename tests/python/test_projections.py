import numpy as np
import pytest
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import unmix

ESTIMATORS = ["FastICA", "Infomax", "KurtosisICA", "NoisyICA", "PCA", "LDA", "NonlinearPCA", "FeatureClusters"]


def table(name):
    if name.startswith("load_"):
        return getattr(datasets, name)(return_X_y=True)
    samples, features = map(int, name.split("x"))
    random = np.random.default_rng(0)
    labels = np.arange(samples) % 3
    return random.normal(size=(samples, features)) + random.normal(size=(3, features))[labels] + 100, labels


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-6, atol=1e-7 * np.abs(theirs).max() + 1e-15)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_parameter_is_checked(name):
    kind = getattr(unmix, name)
    for parameter in kind().get_params():
        for value in ("nonsense", -1):
            with pytest.raises(ValueError, match=f"The '{parameter}' parameter of {name} must be"):
                kind(**{parameter: value}).fit(*table("30x4"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ESTIMATORS)
def test_scikit_learn_accepts_the_estimator(name):
    check_estimator(getattr(unmix, name)(**({"max_iter": 20} if name == "NonlinearPCA" else {})))


@pytest.mark.parametrize("name", ESTIMATORS)
def test_works_in_a_pipeline(name):
    data, labels = datasets.load_iris(return_X_y=True)
    step = getattr(unmix, name)(2)
    step.set_params(**({"random_state": 0} if "random_state" in step.get_params() else {}))
    assert make_pipeline(step, LogisticRegression(C=100, max_iter=1000)).fit(data, labels).score(data, labels) > 0.85


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize(
    ("name", "components"),
    [
        ("load_iris", None),
        ("load_breast_cancer", None),
        ("load_digits", 0.9),
        ("load_wine", "mle"),
        ("load_diabetes", "mle"),
        ("38x3751", 37),
        ("2500x210", 20),
    ],
)
def test_pca_agrees_with_scikit_learn(name, components, whiten):
    data, _ = table(name)
    ours, theirs = (
        unmix.PCA(components, whiten=whiten).fit(data),
        PCA(components, whiten=whiten, svd_solver="full").fit(data),
    )
    for attribute in ("components_", "explained_variance_ratio_", "singular_values_", "mean_", "n_components_"):
        assert_close(getattr(ours, attribute), getattr(theirs, attribute))
    np.testing.assert_allclose(ours.explained_variance_, theirs.explained_variance_, rtol=1e-6)
    assert ours.noise_variance_ == pytest.approx(theirs.noise_variance_, rel=1e-6, abs=1e-12)
    new = data[::-3] * 1.01
    assert_close(ours.transform(new), theirs.transform(new))
    assert_close(ours.inverse_transform(ours.transform(new)), theirs.inverse_transform(theirs.transform(new)))


@pytest.mark.parametrize("shape", [(500, 450), (450, 500)])
@pytest.mark.parametrize(("rank", "noise"), [(0, 1), (0, 0), (2, 0), (8, 0), (8, 1)])
def test_a_few_components_of_a_large_table_are_exact(random, shape, rank, noise):
    data = random.normal(size=(shape[0], rank)) @ random.normal(size=(rank, shape[1])) + noise * random.normal(
        size=shape
    )
    ours, theirs = unmix.PCA(3).fit(data), PCA(3, svd_solver="full").fit(data)
    defined = 3 if noise else min(rank, 3)
    np.testing.assert_allclose(ours.components_[:defined], theirs.components_[:defined], atol=1e-7)
    assert_close(ours.explained_variance_, theirs.explained_variance_)
    assert ours.noise_variance_ == pytest.approx(theirs.noise_variance_)


@pytest.mark.parametrize("shape", [(2, 2), (30, 31), (20, 300), (300, 20)])
@pytest.mark.parametrize("rank", [0, 1, 7])
def test_pca_of_low_rank_still_has_orthonormal_components(random, shape, rank):
    data = random.normal(size=(shape[0], rank)) @ random.normal(size=(rank, shape[1])) + 0.1
    model = unmix.PCA().fit(data)
    np.testing.assert_allclose(model.components_ @ model.components_.T, np.eye(min(shape)), atol=1e-9)
    np.testing.assert_allclose(model.inverse_transform(model.transform(data)), data, atol=1e-9)


@pytest.mark.parametrize("components", [None, 2])
def test_mahalanobis_distance_is_that_of_the_covariance(components):
    data, _ = table("load_iris")
    precision = PCA(components).fit(data).get_precision()
    centred = data - data.mean(axis=0)
    assert_close(unmix.PCA(components).fit(data).mahalanobis(data) ** 2, (centred @ precision * centred).sum(axis=1))


@pytest.mark.parametrize("name", ["load_iris", "load_breast_cancer", "load_digits", "38x3751", "2500x210"])
@pytest.mark.parametrize("equal_priors", [False, True])
def test_lda_agrees_with_scikit_learn(name, equal_priors):
    data, labels = table(name)
    priors = np.full(labels.max() + 1, 1 / (labels.max() + 1)) if equal_priors else None
    ours, theirs = (kind(priors=priors).fit(data, labels) for kind in (unmix.LDA, LinearDiscriminantAnalysis))
    for attribute in ("coef_", "intercept_", "means_", "xbar_", "explained_variance_ratio_"):
        assert_close(getattr(ours, attribute), getattr(theirs, attribute))
    signs = np.sign((ours.scalings_ * theirs.scalings_).sum(axis=0))
    assert_close(ours.transform(data) * signs, theirs.transform(data))
    assert_close(ours.predict_proba(data), theirs.predict_proba(data))


@pytest.mark.parametrize("span", [(-1, 1), (-3, 3), (-1, 3), (-6, 6)])
def test_nonlinear_pca_follows_a_parabola_that_pca_cannot(random, span):
    x = random.uniform(*span, 1000)
    data = np.c_[x, x**2] + 0.03 * random.normal(size=(1000, 2))
    curved, straight = (
        np.mean((model.fit(data[:700]).inverse_transform(model.transform(data[700:])) - data[700:]) ** 2)
        for model in (unmix.NonlinearPCA(1, random_state=0), unmix.PCA(1))
    )
    assert curved < straight / 10


def test_feature_clusters_average_the_copies_of_each_signal(random):
    signals = random.normal(size=(200, 4))
    groups = np.r_[0:4, random.integers(4, size=36)]
    data = signals[:, groups] + 0.3 * random.normal(size=(200, 40))
    model = unmix.FeatureClusters(4, random_state=0).fit(data)
    means = np.stack([data[:, groups == group].mean(axis=1) for group in range(4)], axis=1)
    np.testing.assert_array_equal(model.labels_, groups)
    assert_close(model.transform(data), means)
    assert_close(model.inverse_transform(means), means[:, groups])
    assert model.inertia_ == pytest.approx(((data - means[:, groups]) ** 2).sum())
    assert set(unmix.FeatureClusters(3).fit(np.ones((5, 4))).labels_) == {0, 1, 2}
