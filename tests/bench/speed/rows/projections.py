"""PCA and its relatives beside scikit-learn: fit and transform."""

from dataclasses import replace
from functools import partial

from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neural_network import MLPRegressor

from speed.inputs import Table
from speed.ours import unmix
from speed.row import rows
from speed.timing import call


def fitting(name, model):
    return call(name, lambda table: partial(model(table.components).fit_transform, table.load(), table.labels()))


def k_means(table):
    return partial(KMeans(table.components, n_init=10, random_state=0).fit, table.load().T)


def autoencoder(table):
    network = MLPRegressor(hidden_layer_sizes=(16, table.components, 16), activation="tanh", solver="lbfgs")
    data = table.load()
    return partial(network.set_params(max_iter=500, random_state=0).fit, data, data)


TABLES = [
    Table(1797, 64),
    Table(100_000, 50, 10),
    Table(20_000, 784, 50),
    Table(38, 3751),
    Table(400, 4096, 50),
    Table(1500, 1500, 10),
]
SINGLES = [replace(table, dtype="float32") for table in TABLES]
LDA = fitting("scikit-learn", lambda _: LinearDiscriminantAnalysis())
CLUSTERS = fitting("Python", partial(unmix.FeatureClusters, random_state=0))
NONLINEAR = fitting("Python", partial(unmix.NonlinearPCA, random_state=0))

ROWS = [
    *rows("PCA", 1, fitting("Python", unmix.PCA), [fitting("scikit-learn", PCA)], *TABLES, *SINGLES),
    *rows("LDA", 1, fitting("Python", lambda _: unmix.LDA()), [LDA], *TABLES),
    *rows("FeatureClusters", 1, CLUSTERS, [call("scikit-learn KMeans", k_means)], TABLES[4], Table(5000, 200, 10)),
    *rows("NonlinearPCA", 1, NONLINEAR, [call("scikit-learn MLPRegressor", autoencoder)], Table(2000, 8, 2)),
]
