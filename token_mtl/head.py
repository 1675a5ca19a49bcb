"""The model itself: latent features L, and each label's weights S on them."""

from collections.abc import Hashable, Sequence

import torch
from torch import Tensor, nn

from token_mtl.design import Design
from token_mtl.solver.proximal import group_membership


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
        self.L = nn.Parameter(torch.zeros(n_features, n_latent))
        self.S = nn.Parameter(torch.eye(n_latent, n_labels))
        self.intercept = nn.Parameter(torch.zeros(n_labels))
        self.register_buffer("membership", group_membership(groups).float(), persistent=False)

    def forward(self, X: Tensor | Design) -> Tensor:
        """Map (..., features) to (..., labels)."""
        return X @ self.L @ self.S + self.intercept
