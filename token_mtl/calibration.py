"""From scores to probabilities and decisions."""

import math
from typing import Self

import torch
from torch import Tensor, nn

_MAX_NEWTON_STEPS = 50
_THRESHOLD_STEPS = 8
_LEAST_F_GAIN = 0.1  # of the way from always saying yes to a perfect score
_PRIOR_SLOPE = 1.0
_PRIOR_PRECISIONS = 0.25, 0.1  # of the slope and of the offset
_CACHED_SCORES, _FEWEST_LABELS = 2**18, 16
_LOGIT_LIMIT = 36.0  # beyond it, a float64 probability rounds to 1


class Calibration(nn.Module):
    """Per label, a rising map from score to log-odds, and the probability that means "yes".

    It is Platt scaling of asinh((score - centre) / width). Least-squares scores of rare labels
    have heavy tails, on which plain Platt scaling is overconfident.
    """

    centre: Tensor
    width: Tensor
    slope: Tensor
    offset: Tensor
    thresholds: Tensor

    def __init__(self, n_labels: int) -> None:
        super().__init__()
        starts = {"centre": 0.0, "width": 1.0, "slope": 1.0, "offset": 0.0, "thresholds": 0.5}
        for name, value in starts.items():
            self.register_buffer(name, torch.full((n_labels,), value, dtype=torch.float64))

    def forward(self, scores: Tensor) -> Tensor:
        """Log-odds for scores of shape (rows, labels)."""
        logits = self.slope * self._squash(scores) + self.offset
        return logits.clamp(-_LOGIT_LIMIT, _LOGIT_LIMIT)

    def fit(
        self, scores: Tensor, Y: Tensor, miss_cost: float = 1, weights: Tensor | None = None
    ) -> Self:
        """Learn from the scores of rows that the model was not fitted to.

        Args:
            scores: (rows, labels).
            Y: 0 or 1, or NaN where unknown.
            miss_cost: For the thresholds, how many false alarms a miss is worth.
            weights: How many copies each row counts as.
        """
        weights = scores.new_ones(len(scores), dtype=torch.float64) if weights is None else weights
        # Labels are independent, and a few at a time stay in a CPU's cache.
        size = max(_FEWEST_LABELS, _CACHED_SCORES // len(scores)) if scores.is_cpu else Y.shape[1]
        parts = [
            Calibration(0)._fit_labels(own.double().contiguous(), y.double(), miss_cost, weights)
            for own, y in zip(scores.split(size, 1), Y.split(size, 1), strict=True)
        ]
        for name in self.state_dict():
            setattr(self, name, torch.cat([getattr(part, name) for part in parts]))
        return self

    def linearised(self) -> tuple[Tensor, Tensor]:
        """Slope and offset of the line that meets this map at its centre and one width out."""
        slope = self.slope * math.asinh(1) / self.width
        return slope, self.offset - slope * self.centre

    def _fit_labels(self, scores: Tensor, Y: Tensor, miss_cost: float, weights: Tensor) -> Self:
        fractions = weights / weights.sum()
        self.centre = fractions @ scores
        spread = (fractions @ (scores - self.centre).square_()).sqrt()
        self.width = torch.where(spread > 1e-9, 2 * spread, 1.0)
        self.slope, self.offset = _logistic_regression(self._squash(scores), Y, weights)
        self.thresholds = best_f_thresholds(self(scores).sigmoid_(), miss_cost, weights)
        return self

    def _squash(self, scores: Tensor) -> Tensor:
        z = (scores - self.centre) / self.width
        # asinh, in operations that torch vectorises.
        return (z.abs() + (z.square() + 1).sqrt()).log().copysign(z)


def best_f_thresholds(
    probabilities: Tensor, miss_cost: float = 1, weights: Tensor | None = None
) -> Tensor:
    """Per label, the threshold of highest expected F score; a miss is `miss_cost` false alarms.

    That threshold is the score it attains over 1 + `miss_cost` (for F1, Lipton et al., 2014), a
    fixed point that needs no sorting. Expected counts are steadier than observed ones when a
    label has few examples.
    """
    weights = probabilities.new_ones(len(probabilities)) if weights is None else weights
    expected, n_rows, scale = weights @ probabilities, weights.sum(), 1 + miss_cost
    thresholds = expected / n_rows / scale
    for _ in range(_THRESHOLD_STEPS):
        chosen = (probabilities >= thresholds).to(probabilities.dtype)
        flagged = weights @ chosen
        thresholds = weights @ chosen.mul_(probabilities) / (flagged + miss_cost * expected)
    # F rewards saying yes to every row when the scores tell nothing. That is no detection.
    always_yes = scale * expected / (n_rows + miss_cost * expected)
    informative = scale * thresholds - always_yes > _LEAST_F_GAIN * (1 - always_yes)
    return torch.where(informative, thresholds, 0.5)


def _logistic_regression(z: Tensor, Y: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    """Slope and offset for each column, by damped Newton steps under a weak Gaussian prior."""
    known, Y = (~Y.isnan()).double(), Y.nan_to_num()
    base_rate = (weights @ Y + 0.5) / (weights @ known + 1)
    prior = torch.stack([torch.full_like(base_rate, _PRIOR_SLOPE), base_rate.logit()], dim=-1)
    precision = prior.new_tensor(_PRIOR_PRECISIONS)
    observed = torch.stack([weights @ (z * Y), weights @ Y], dim=-1)
    theta = prior.clone()
    for _ in range(_MAX_NEWTON_STEPS):
        p = torch.addcmul(theta[:, 1], z, theta[:, 0]).sigmoid_().mul_(known)
        gradient = torch.stack([weights @ (z * p), weights @ p], dim=-1) - observed
        curvature = p.addcmul_(p, p, value=-1)
        by_offset = weights @ curvature
        mixed = weights @ curvature.mul_(z)
        by_slope = weights @ curvature.mul_(z)
        hessian = torch.stack([by_slope, mixed, mixed, by_offset], dim=-1).view(-1, 2, 2)
        step = torch.linalg.solve(
            hessian + precision.diag(), gradient + precision * (theta - prior)
        )
        size = step.abs().amax(-1, keepdim=True)
        theta -= step / (size / 2).clamp_min(1)
        if size.max() < 1e-2:
            break
    # A falling map would only reflect noise; the base rate is then the honest answer.
    rises = theta[:, 0] > 0
    return theta[:, 0].clamp_min(1e-6), torch.where(rises, theta[:, 1], prior[:, 1])
