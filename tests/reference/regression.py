"""Writes regression.json: LSSVR and ridge by direct NumPy solves, with one solve for each fold, and SciPy's NNLS."""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import nnls

random = np.random.default_rng(2)
COUNT, FOLDS, GAP, BASIS = 60, 4, 2, 12
rows = random.normal(size=(COUNT, 3)).round(2)
target = (np.sin(2 * rows[:, 0]) + rows[:, 1] ** 2 + 0.1 * random.normal(size=COUNT) + 3).round(3)
weights = random.uniform(0.2, 1, COUNT).round(2)
scales = np.array([0.75, 0.5, 0.25])
fold = np.arange(COUNT) * FOLDS // COUNT
hidden = np.array([np.abs(np.arange(COUNT)[:, None] - np.flatnonzero(fold == k)).min(1) <= GAP for k in range(FOLDS)])
basis = rows[(2 * np.arange(BASIS) + 1) * COUNT // (2 * BASIS)]


def kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.exp(-(((first[:, None] - second) * scales) ** 2).sum(2))


def exact(kept: np.ndarray, penalty: float) -> np.ndarray:
    ones = np.ones((kept.sum(), 1))
    system = np.block([[0, ones.T], [ones, kernel(rows[kept], rows[kept]) + np.diag(penalty / weights[kept])]])
    solution = np.linalg.solve(system, np.r_[0, target[kept]])
    return kernel(rows, rows[kept]) @ solution[1:] + solution[0]


def primal(features: np.ndarray, roughness: np.ndarray, kept: np.ndarray, penalty: float) -> np.ndarray:
    design = np.c_[np.ones(COUNT), features]
    weighted = design[kept].T * weights[kept]
    return design @ np.linalg.solve(weighted @ design[kept] + penalty * np.pad(roughness, (1, 0)), weighted @ target[kept])


def case(solve, penalty: float) -> dict[str, object]:
    held_out = np.choose(fold, [solve(~hidden[k], penalty) for k in range(FOLDS)])
    return {"penalty": penalty, "fitted": solve(np.full(COUNT, True), penalty), "held_out": held_out}


solvers = {
    "exact": exact,
    "nystrom": lambda *given: primal(kernel(rows, basis), kernel(basis, basis), *given),
    "ridge": lambda *given: primal(rows, np.eye(3), *given),
}
cases = {name: [case(solve, penalty) for penalty in (0.001, 0.1, 10)] for name, solve in solvers.items()}
members = [cases["exact"][2], cases["nystrom"][0], cases["nystrom"][2]]
errors = np.array([member["held_out"] - target for member in members]).T * np.sqrt(weights)[:, None]
sharing = np.diag(np.sqrt(0.02) * np.linalg.norm(errors, axis=0))
blend = nnls(np.r_[errors, sharing, np.ones((1, 3))], np.r_[np.zeros(COUNT + 3), 1])[0]
roles = [{"fold": int(fold[row]), "hidden": int(hidden[:, row] @ 2 ** np.arange(FOLDS))} for row in range(COUNT)]
problem = {"rows": {"columns": 3, "values": rows.ravel()}, "target": target, "weights": weights, "roles": roles}
values = {"problem": problem, "scales": scales, "basis": BASIS, **cases, "blend": blend / blend.sum()}
text = json.dumps(values, separators=(",", ":"), default=lambda array: array.round(6).tolist())
Path(__file__).with_suffix(".json").write_text(text + "\n")
