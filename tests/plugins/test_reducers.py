import numpy as np
import pytest
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from benchmark import create


def data(rows, columns=12, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % 3
    return random.normal(size=(rows, 4)) @ random.normal(size=(4, columns)) / 2 + random.normal(
        labels[:, None], 0.3, (rows, columns)
    ), labels


@pytest.mark.parametrize("rows", [60, 600])
def test_kpca_matches_scikit_learn(rows):
    (train, _), (test, _) = data(rows), data(300, seed=1)
    expected = KernelPCA(20, kernel="rbf", gamma=1 / 12, eigen_solver="dense").fit(train).transform(test)
    np.testing.assert_allclose(create("reducer", "kpca").fit(train).transform(test), expected, atol=1e-6)


def test_kpca_keeps_the_fewest_components_within_the_loss():
    train, _ = data(200)
    values = KernelPCA(12, kernel="rbf", gamma=0.01).fit(train).eigenvalues_
    fewest = next(count for count in range(1, 13) if 1 - values[:count].sum() / values.sum() <= 0.03)
    assert 1 < fewest < 12
    assert create("reducer", "kpca", n_components=None, gamma=0.01).fit_transform(train).shape == (200, fewest)


def test_kpca_copes_with_fewer_rows_than_components_and_with_equal_rows():
    assert create("reducer", "kpca").fit_transform(data(8)[0]).shape == (8, 7)
    assert np.isfinite(create("reducer", "kpca").fit_transform(np.ones((300, 4)))).all()


def test_linear_reducers_match_scikit_learn():
    (train, labels), (test, _) = data(90), data(20, seed=1)
    for name, oracle in [("lda", LinearDiscriminantAnalysis()), ("pca", PCA(0.95))]:
        ours = create("reducer", name).fit(train, labels).transform(test)
        np.testing.assert_allclose(ours, oracle.fit(train, labels).transform(test), atol=1e-9)


def test_pearson_keeps_a_detector_of_the_middle_class_and_drops_noise_and_copies():
    random = np.random.default_rng(0)
    labels = np.arange(3000) % 3
    middle, last = (labels == 1) + random.normal(0, 0.1, 3000), (labels == 2) + random.normal(0, 0.5, 3000)
    X = np.c_[middle + random.normal(0, 0.1, 3000), middle, random.normal(size=3000), last, np.full(3000, 0.1)]
    screen = create("scaling", "pearson").fit(X, labels)
    assert screen.get_support().tolist() == [False, True, False, True, False]
    assert screen.relevance_[3] == pytest.approx(np.corrcoef(last, labels == 2)[0, 1])
    assert create("scaling", "pearson").fit_transform(X[:, [2, 4]], labels).shape == (3000, 1)
