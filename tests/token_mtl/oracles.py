"""Made-up data, and the paper's formulas written the plain, slow way."""

import cvxpy as cp
import numpy as np

GROUPS = ["a", "b", "a", "c", "b", "a"]


def planted(seed, rows=200, features=12, groups=GROUPS, noise=0.7, rate=0.3):
    """Labels of one group share a direction."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features)) + rng.normal(size=features)
    directions = {group: rng.normal(size=features) for group in dict.fromkeys(groups)}
    W = np.column_stack([directions[g] + 0.4 * rng.normal(size=features) for g in groups])
    signal = X @ W / np.sqrt(features) + noise * rng.normal(size=(rows, len(groups)))
    return X, (signal > np.quantile(signal, 1 - rate, axis=0)).astype(int)


def columns_by_group(groups):
    return [[q for q, g in enumerate(groups) if g == group] for group in sorted(set(groups))]


def objective(X, Y, L, S, intercept, groups, beta, gamma, mu, alpha=0):
    return (
        np.sum((2 * Y - 1 - X @ L @ S - intercept) ** 2) / (2 * len(X))
        + beta / 2 * sum(np.linalg.norm(S[:, c], axis=1).sum() for c in columns_by_group(groups))
        + gamma / 2 * np.abs(S).sum()
        + mu / 2 * np.sum(L**2)
        + alpha / 2 * np.sum((L @ S) ** 2)
    )


def kronecker_l_step(X, targets, S, mu):
    """Equation 7."""
    A = np.kron(S @ S.T, X.T @ X) / len(X) + mu * np.eye(len(S) * X.shape[1])
    B = (X.T @ targets @ S.T / len(X)).flatten("F")
    return np.linalg.solve(A, B).reshape(X.shape[1], len(S), order="F")


def minimise_with_penalty(loss, shape, groups, group_weight, l1_weight):
    S = cp.Variable(shape)
    blocks = sum(cp.sum(cp.norm(S[:, c], axis=1)) for c in columns_by_group(groups))
    problem = cp.Problem(
        cp.Minimize(loss(S) + group_weight * blocks + l1_weight * cp.sum(cp.abs(S)))
    )
    problem.solve(cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10)
    return S.value
