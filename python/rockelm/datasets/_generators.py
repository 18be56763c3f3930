"""Generators of two-class data. Each returns ``(X, y)`` with labels 0 and 1, in random order."""

import numpy as np
from sklearn.utils import check_random_state

from .._common.parameters import NON_NEGATIVE, SHARE, integer
from .._common.types import Array, Seed


def _balanced_labels(n_samples: int, rng: np.random.RandomState) -> Array:
    integer(2).check("n_samples", n_samples)
    return rng.permutation(n_samples) % 2


def make_xor(n_samples: int = 100, *, noise: float = 0.05, random_state: Seed = None) -> tuple[Array, Array]:
    """Return two classes along the crossing diagonals of [-1, 1]^2, with Gaussian `noise` added."""
    NON_NEGATIVE.check("noise", noise)
    rng = check_random_state(random_state)
    y = _balanced_labels(n_samples, rng)
    along = rng.uniform(-1, 1, n_samples)
    return np.column_stack([along, along * (2 * y - 1)]) + rng.normal(0, noise, (n_samples, 2)), y


def make_banana(
    n_samples: int = 400, *, noise: float = 0.2, random_state: Seed = None
) -> tuple[Array, Array]:
    """Return two interlocking arcs of unit radius, with Gaussian `noise` added."""
    NON_NEGATIVE.check("noise", noise)
    rng = check_random_state(random_state)
    y = _balanced_labels(n_samples, rng)
    angle = rng.uniform(-0.625 * np.pi, 0.625 * np.pi, n_samples)
    arc = np.column_stack([np.cos(angle) + 0.1, np.sin(angle) + 0.5])
    return arc * (2 * y[:, None] - 1) + rng.normal(0, noise, (n_samples, 2)), y


def make_boundary_noise(
    n_samples: int = 200, *, noise: float = 0.1, random_state: Seed = None
) -> tuple[Array, Array]:
    """Return the QHSVM paper's two Gaussians, with a share `noise` of randomly labelled rows between them.

    Class 1 has mean -0.38 and variance 0.1 in both columns, and class 0 mean 0.38 and variance 0.03.
    The noise rows have mean 0 and variance 0.03, and count towards `n_samples`.
    """
    SHARE.check("noise", noise)
    rng = check_random_state(random_state)
    y = _balanced_labels(n_samples, rng)
    source = np.where(rng.permutation(n_samples) < round(noise * n_samples), 2, y)
    means, variances = np.array([0.38, -0.38, 0]), np.array([0.03, 0.1, 0.03])
    return rng.normal(means[source, None], np.sqrt(variances[source, None]), (n_samples, 2)), y


def make_ndc(
    n_samples: int = 1000, *, n_features: int = 32, n_clusters: int = 20, random_state: Seed = None
) -> tuple[Array, Array]:
    """Return Musicant's normally distributed clusters, rounded to integers.

    Centres are integers in [-50, 50], each covariance is ``B'B`` with ``B`` uniform on [0, 20], and the
    clusters' sizes are random. A random plane through the centres' mean labels each cluster.
    """
    for name, value, least in (
        ("n_samples", n_samples, 2),
        ("n_features", n_features, 1),
        ("n_clusters", n_clusters, 2),
    ):
        integer(least).check(name, value)
    rng = check_random_state(random_state)
    centres = rng.randint(-50, 51, (n_clusters, n_features))
    shapes = rng.uniform(0, 20, (n_clusters, n_features, n_features))
    labels = ((centres - centres.mean(0)) @ rng.normal(size=n_features) > 0).astype(int)
    sizes = rng.uniform(size=n_clusters)
    member = rng.choice(n_clusters, n_samples, p=sizes / sizes.sum())
    X = rng.normal(size=(n_samples, n_features))
    for cluster, (centre, shape) in enumerate(zip(centres, shapes, strict=True)):
        X[member == cluster] = np.rint(centre + X[member == cluster] @ shape)
    return X, labels[member]
