"""Writes stats.json: FID, KID, principal components and logistic regression by SciPy and scikit-learn."""

import json
from pathlib import Path

import numpy as np
from scipy import linalg
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import polynomial_kernel

random = np.random.default_rng(1)


def draw(rows: int, columns: int, shift: float) -> np.ndarray:
    mixing = random.normal(size=(columns, columns)) * 0.8 ** np.arange(columns)[:, None]
    return (random.normal(size=(rows, columns)) @ mixing + shift).round(2)


def matrix(values: np.ndarray) -> dict[str, object]:
    return {"columns": values.shape[1], "values": values.round(5).ravel().tolist()}


def distances(first: np.ndarray, second: np.ndarray) -> dict[str, object]:
    covariances = np.cov(first, rowvar=False), np.cov(second, rowvar=False)
    root = linalg.sqrtm(covariances[0] @ covariances[1]).real
    fid = ((first.mean(0) - second.mean(0)) ** 2).sum() + np.trace(sum(covariances) - 2 * root)
    within = sum(polynomial_kernel(rows)[~np.eye(len(rows), dtype=bool)].mean() for rows in (first, second))
    kid = within - 2 * polynomial_kernel(first, second).mean()
    return {"first": matrix(first), "second": matrix(second), "fid": fid, "kid": kid}


rows = draw(60, 24, 0.3)
truth = (rows[:, :3] + random.normal(size=(60, 3))).argmax(1)
scaled = (rows - rows.mean(0)) / np.sqrt(rows.std(0) * rows.std(0).mean())
logistic = LogisticRegression(C=1 / (0.05 * len(rows)), tol=1e-10, max_iter=10_000).fit(scaled, truth)
values = {
    "distances": [distances(draw(40, 8, 0), draw(30, 8, 0.5)), distances(draw(6, 20, 0), draw(9, 20, 0.2))],
    "rows": matrix(rows),
    "truth": truth.tolist(),
    "components": matrix(PCA(4, svd_solver="full").fit_transform(rows)),
    "probabilities": matrix(logistic.predict_proba(scaled)),
}
Path(__file__).with_suffix(".json").write_text(json.dumps(values, separators=(",", ":")) + "\n")
