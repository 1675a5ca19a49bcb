"""What training produces: a head on a network, with calibrated probabilities."""

from typing import Any

import torch
from torch import Tensor, nn

from token_mtl.calibration import Calibration
from token_mtl.head import TokenHead
from token_mtl.solver.descent import Parameters, Solution


class TokenModel(nn.Module):
    """The part of `TokenModule` that the solvers work on. It needs no Lightning."""

    def __init__(self, head: TokenHead, network: nn.Module | None = None) -> None:
        super().__init__()
        self.head = head
        self.network = nn.Identity() if network is None else network
        self.calibration = Calibration(len(head.intercept))

    def scores(self, inputs: Any) -> Tensor:
        """The head's uncalibrated scores, (rows, labels)."""
        features = self.network(inputs)
        # Scores of rare labels differ only in digits that half precision drops.
        with torch.autocast(self.head.L.device.type, enabled=False):
            features = features.to(self.head.L) if isinstance(features, Tensor) else features
            scores: Tensor = self.head(features)
        return scores

    def forward(self, inputs: Any) -> Tensor:
        """Calibrated probabilities, (rows, labels)."""
        probabilities: Tensor = self.calibration(self.scores(inputs)).sigmoid()
        return probabilities

    @torch.no_grad()
    def set_parameters(self, parameters: Parameters) -> None:
        for name, values in zip(parameters._fields, parameters, strict=True):
            self.head.get_parameter(name).copy_(values)

    def set_solution(self, solution: Solution) -> None:
        """Take over what the alternating solver found, and calibrate it."""
        self.set_parameters(solution.parameters)
        self.calibration.fit(solution.held_out_scores, solution.Y)
