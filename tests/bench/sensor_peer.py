"""The tuned LSSVR against scikit-learn's grid search of kernel ridge: native, on every core, with the same folds.

Usage: python sensor_peer.py gt_2011.csv. Both learn NOX from the first 6,000 rows and are scored on the rest.
"""

import json
import subprocess
import sys
import time

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, KFold

ROWS, FOLDS = 6000, 5
GRID = {"gamma": [0.003, 0.01, 0.03], "alpha": [0.01, 0.1, 1]}

table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
spread = table[:ROWS].std(0)
table = (table - table[:ROWS].mean(0)) / spread
rows, target = table[:, :9], table[:, 10]


def result(seconds: float, predictions: np.ndarray) -> dict[str, float]:
    return {"seconds": seconds, "rmse": spread[10] * np.sqrt(np.mean((predictions - target[ROWS:]) ** 2))}


def matrix(values: np.ndarray) -> dict[str, object]:
    return {"columns": values.shape[1], "values": values.ravel().tolist()}


roles = [{"fold": row * FOLDS // ROWS, "hidden": 1 << row * FOLDS // ROWS} for row in range(ROWS)]
problem = {"rows": matrix(rows[:ROWS]), "target": target[:ROWS].tolist(), "weights": [1] * ROWS, "roles": roles}
command = ["cargo", "run", "--quiet", "--release", "--package", "emberlens-stats", "--example", "lssvr_speed"]
given = json.dumps([problem, matrix(rows[ROWS:])])
ours = result(*json.loads(subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout))

start = time.perf_counter()
search = GridSearchCV(KernelRidge(kernel="rbf"), GRID, scoring="neg_mean_squared_error", cv=KFold(FOLDS), n_jobs=-1)
search.fit(rows[:ROWS], target[:ROWS])
theirs = result(time.perf_counter() - start, search.predict(rows[ROWS:]))
print(json.dumps({"emberlens": ours, "scikit-learn": theirs, "chosen": search.best_params_}))
