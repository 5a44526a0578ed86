"""Prints the median seconds that scikit-learn takes to fit 200 trees to a table whose last column is the class."""

import statistics
import sys
import time

import numpy as np
from sklearn.ensemble import RandomForestClassifier

path, cores = sys.argv[1], int(sys.argv[2])
cells = np.loadtxt(path, delimiter=",", skiprows=1, dtype=str)
rows, classes = cells[:, :-1].astype(np.float32), cells[:, -1]


def fit_seconds() -> float:
    start = time.perf_counter()
    RandomForestClassifier(200, n_jobs=cores).fit(rows, classes)
    return time.perf_counter() - start


print(statistics.median(fit_seconds() for _ in range(3)))
