"""The model itself: latent features L, and each label's weights S on them."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.optim import SGD, Adam, AdamW, Optimizer
from torch.utils.hooks import RemovableHandle

from token_mtl.design import Design
from token_mtl.errors import TokenError
from token_mtl.solver.proximal import group_membership, prox_sparse_group_scaled


class TokenHead(nn.Module):
    """Scores `X @ L @ S + intercept`, on top of any network.

    Args:
        n_features: The width of X.
        groups: The group of each label.
        n_latent: The number of latent features; None gives one per label.
    """

    membership: Tensor

    def __init__(
        self, n_features: int, groups: Sequence[Hashable], n_latent: int | None = None
    ) -> None:
        super().__init__()
        n_labels = len(groups)
        n_latent = n_labels if n_latent is None else n_latent
        bound = n_features**-0.5
        self.L = nn.Parameter(torch.empty(n_features, n_latent).uniform_(-bound, bound))
        S = torch.empty(n_latent, n_labels)
        self.S = nn.Parameter(nn.init.eye_(S) if n_latent == n_labels else nn.init.orthogonal_(S))
        self.intercept = nn.Parameter(torch.zeros(n_labels))
        self.register_buffer("membership", group_membership(groups).float(), persistent=False)

    @classmethod
    def zeros(
        cls, n_features: int, groups: Sequence[Hashable], n_latent: int | None = None
    ) -> Self:
        """A head whose weights are about to be set. It leaves the random state alone."""
        with torch.random.fork_rng([]):
            head = cls(n_features, groups, n_latent)
        for weights in head.parameters():
            nn.init.zeros_(weights)
        return head

    def arguments(self) -> dict[str, Any]:
        """Plain values that build a head of the same shape, with the groups numbered."""
        n_features, n_latent = self.L.shape
        groups = self.membership.argmax(1).tolist()
        return {"n_features": n_features, "groups": groups, "n_latent": n_latent}

    def forward(self, X: Tensor | Design) -> Tensor:
        """Map (..., features) to (..., labels)."""
        return X @ self.L @ self.S + self.intercept

    def regularise(
        self, optimizer: Optimizer, beta: float, gamma: float, mu: float
    ) -> RemovableHandle:
        """Follow each step of `optimizer` with the proximal step of equation 5's penalties.

        The loss then needs no penalty term, and entries and groups of S become exactly zero.
        The optimiser is SGD, Adam or AdamW. Removing the returned handle undoes this.
        """
        if not isinstance(optimizer, SGD | Adam | AdamW):
            raise TypeError(f"expected SGD, Adam or AdamW, not {type(optimizer).__name__}")
        if min(beta, gamma, mu) < 0:
            raise TokenError("beta, gamma and mu must be at least 0")
        _group_of(self.S, optimizer)

        @torch.no_grad()
        def proximal_step(*_: Any) -> None:
            if (step := _step_sizes(self.L, optimizer)) is not None:
                self.L.div_(1 + step * mu)
            if (step := _step_sizes(self.S, optimizer)) is not None:
                S, membership = self.S.double(), self.membership.double()
                self.S.copy_(
                    prox_sparse_group_scaled(S, membership, beta / 2, gamma / 2, step.double())
                )

        return optimizer.register_step_post_hook(proximal_step)


def _step_sizes(parameter: Tensor, optimizer: Optimizer) -> Tensor | None:
    """How far the optimiser moves each entry for a steady gradient of 1; None if it stood still.

    The proximal step must use the same sizes, or the two settle at some other objective's minimum.
    """
    if parameter.grad is None:
        return None
    group, state = _group_of(parameter, optimizer), optimizer.state[parameter]
    if group["lr"] == 0:
        return None
    if isinstance(optimizer, SGD):
        gain = (1 - group["dampening"]) / (1 - group["momentum"]) if group["momentum"] else 1
        return torch.full_like(parameter, float(group["lr"] * gain))
    second_moment = state["max_exp_avg_sq" if group["amsgrad"] else "exp_avg_sq"]
    unbiased = second_moment / (1 - group["betas"][1] ** state["step"])
    # 0/0 while a gradient scaler has skipped every step so far: nothing moves, in effect.
    step: Tensor = (group["lr"] / (unbiased.sqrt() + group["eps"])).nan_to_num(1e-30)
    return step


def _group_of(parameter: Tensor, optimizer: Optimizer) -> dict[str, Any]:
    for group in optimizer.param_groups:
        if any(parameter is member for member in group["params"]):
            return group
    raise TokenError("the optimiser must hold the head's parameters")
