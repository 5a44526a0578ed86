"""Writes tables.json: MMD, scores, t-SNE's trustworthiness and forests' predictions by scikit-learn."""

import json
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.manifold import TSNE, trustworthiness
from sklearn.metrics import balanced_accuracy_score, brier_score_loss, confusion_matrix
from sklearn.metrics.pairwise import rbf_kernel


def matrix(values: np.ndarray) -> dict[str, object]:
    return {"columns": values.shape[1], "values": values.round(5).ravel().tolist()}


rows, classes = make_classification(
    160, 8, n_informative=3, n_redundant=0, n_classes=3, n_clusters_per_class=1, weights=[0.55, 0.3], shuffle=False, random_state=2
)
order = np.random.default_rng(0).permutation(160)
rows, classes = rows[order].round(2), classes[order]
first, second = slice(0, 100), slice(100, 160)
gamma = 0.5 / np.median(pdist(rows[first], "sqeuclidean"))


def likeness(left: slice, right: slice) -> float:
    return (rbf_kernel(rows[left], rows[right], gamma) * (classes[left, None] == classes[None, right])).mean()


probabilities = RandomForestClassifier(3000, random_state=0).fit(rows[first], classes[first]).predict_proba(rows[second]).round(5)
inputs, values = (part.round(2) for part in make_friedman1(160, 6, random_state=0))
regressor = RandomForestRegressor(3000, max_features=2, min_samples_leaf=3, random_state=0)
found = {
    "rows": matrix(rows),
    "classes": classes.tolist(),
    "mmd": np.sqrt(likeness(first, first) + likeness(second, second) - 2 * likeness(first, second)),
    "trustworthiness": trustworthiness(rows, TSNE(random_state=0).fit_transform(rows), n_neighbors=10),
    "probabilities": matrix(probabilities),
    "extra": matrix(ExtraTreesClassifier(3000, random_state=0).fit(rows[first], classes[first]).predict_proba(rows[second])),
    "confusion": confusion_matrix(classes[second], probabilities.argmax(1)).tolist(),
    "balanced_accuracy": balanced_accuracy_score(classes[second], probabilities.argmax(1)),
    "brier": brier_score_loss(classes[second], probabilities / probabilities.sum(1, keepdims=True)),
    "inputs": matrix(inputs),
    "values": values.tolist(),
    "predicted": regressor.fit(inputs[first], values[first]).predict(inputs[second]).round(4).tolist(),
}
Path(__file__).with_suffix(".json").write_text(json.dumps(found, separators=(",", ":")) + "\n")
