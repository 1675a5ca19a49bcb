"""Proximal gradient training: any loss, unknown labels, and a network under the head."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import torch
from pytorch_lightning import LightningModule, Trainer
from torch import Tensor
from torch.nn import functional
from torch.optim import AdamW
from torch.optim.lr_scheduler import LambdaLR

from token_mtl.errors import TokenError
from token_mtl.metrics import mean_average_precision
from token_mtl.solver.alternating import Penalties
from token_mtl.solver.fit import check_count, check_numbers
from token_mtl.training.procedure import Batch, Procedure
from token_mtl.training.shares import FILLER, Places, Share, all_rows

if TYPE_CHECKING:
    from token_mtl.training.module import TokenModule

_WARM_UP = 0.06  # of all steps
_SEEDS_PER_RANK = 2**20


@dataclass(frozen=True)
class GradientSolver:
    """The settings of training by Adam, with a proximal step after each of its steps.

    Args:
        loss: "logistic" or "squared".
        beta, gamma, mu, alpha: As for `AlternatingSolver`, but None keeps the value of the
            solution that training starts from, or 0 if there is none.
        lr: The head's learning rate, as a share of the size of its starting weights.
        network_lr: The learning rate of the network under the head.
        pull_back: The share of its way that a pretrained network is moved back towards its
            start, for validation and at the end. It undoes some overfitting.
        miss_cost: For the thresholds, how many false alarms a miss is worth: 1 for F1, 4 for F2.
        epochs: The most passes; the rates warm up and then fall to zero over these.
        patience: Stop after this many validations without a better mean average precision.
        seed: For dropout.
    """

    loss: str = "logistic"
    beta: float | None = None
    gamma: float | None = None
    mu: float | None = None
    alpha: float | None = None
    lr: float = 0.01
    network_lr: float = 1e-4
    pull_back: float = 0.0
    miss_cost: float = 1.0
    epochs: int = 3
    patience: int = 2
    seed: int = 0

    def __post_init__(self) -> None:
        if self.loss not in ("logistic", "squared"):
            raise TokenError(f"loss must be logistic or squared, not {self.loss!r}")
        for name in (*self.given_penalties(), "lr", "network_lr", "pull_back", "miss_cost"):
            if not isinstance(getattr(self, name), Real):
                raise TokenError(f"{name} must be one number, not {getattr(self, name)!r}")
            check_numbers(name, getattr(self, name), positive=name == "miss_cost")
        if self.pull_back >= 1:
            raise TokenError("pull_back must be under 1")
        for name, least in (("epochs", 1), ("patience", 1), ("seed", 0)):
            check_count(name, getattr(self, name), least)

    def given_penalties(self) -> dict[str, float]:
        chosen = {name: getattr(self, name) for name in Penalties._fields}
        return {name: value for name, value in chosen.items() if value is not None}


def masked_loss(values: Tensor, Y: Tensor, loss: str) -> Tensor:
    """Summed over the known labels and averaged over rows, like equation 2. NaN is unknown."""
    known, Y = ~Y.isnan(), Y.nan_to_num().to(values)
    if loss == "logistic":
        losses = functional.binary_cross_entropy_with_logits(values, Y, reduction="none")
    else:
        losses = (values - (2 * Y - 1)).square() / 2
    return (losses * known).sum() / len(Y)


class GradientProcedure(Procedure):
    """Ends with the weights that validated best, calibrated on the validation rows."""

    def __init__(self, module: "TokenModule", solver: GradientSolver) -> None:
        super().__init__(module)
        self._solver = solver
        self.penalties = Penalties(0, 0, 0)._replace(**solver.given_penalties())
        self._best: dict[str, Any] = {}
        self._validated: list[Share] = []
        self._finished = False

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        super().setup(trainer, pl_module, stage)
        # Through this fixed map, weights that least squares found start out as good log-odds.
        self._to_logits = self.module.calibration.linearised()
        pulls = stage == "fit" and self._solver.pull_back
        pulled = self._network_weights() if pulls else []
        # DDP has yet to give every process the first one's weights.
        starts = self.team.once(lambda: [p.detach().clone() for p in pulled])
        self._start = list(zip(pulled, starts, strict=True))

    def optimizers(self) -> Any:
        head, solver = self.module.head, self._solver
        groups: list[dict[str, Any]] = [
            {"params": [weights], "lr": solver.lr * _size(weights), "weight_decay": 0}
            for weights in head.parameters()
        ]
        if network := self._network_weights():
            groups.append({"params": network, "lr": solver.network_lr})
        trainer = self.module.trainer
        # Under mixed precision, Lightning cannot clip the gradients of a fused optimiser.
        optimizer = AdamW(groups, fused=not trainer.gradient_clip_val)
        head.regularise(optimizer, *self.penalties[:3])

        trainer.fit_loop.setup_data()
        if not math.isfinite(trainer.num_training_batches):
            raise TokenError("the gradient solver needs a training loader with a length")
        per_epoch = math.ceil(trainer.num_training_batches / trainer.accumulate_grad_batches)
        steps = solver.epochs * per_epoch
        rising = math.ceil(_WARM_UP * steps)
        schedule = LambdaLR(optimizer, lambda i: max(0, min((i + 1) / rising, 1 - i / steps)))
        return [optimizer], [{"scheduler": schedule, "interval": "step"}]

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        super().on_train_start(trainer, pl_module)
        if not trainer.enable_validation:
            raise TokenError("the gradient solver needs a validation loader, to calibrate on")

    def needs_batch(self, index: int) -> bool:
        return not self._exhausted(self.module.trainer.current_epoch)

    def training_step(self, batch: Batch, index: int) -> Tensor:
        if index == 0:  # A resumed run then drops out the same units as an unbroken one.
            seed = self._solver.seed * self._solver.epochs + self.module.current_epoch
            torch.manual_seed(seed + _SEEDS_PER_RANK * self.team.rank)
        share = self.training_places.share(batch)
        head, scores = self.module.head, self.module.scores(share.inputs)
        with torch.autocast(scores.device.type, enabled=False):
            loss = self._share_of_loss(scores, share)
            loss = loss + self.penalties.alpha / 2 * (head.L @ head.S).square().sum()
        self.module.log("train_loss", loss, batch_size=len(scores), sync_dist=True)
        return loss

    @torch.no_grad()
    def on_validation_epoch_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._validation_places = Places(trainer.val_dataloaders, self.team)
        self._in_training = [(p, p.clone()) for p, _ in self._start]
        for weights, start in self._start:
            weights.lerp_(start.to(weights), self._solver.pull_back)

    def validation_step(self, batch: Batch) -> None:
        share = self._validation_places.share(batch)
        self._validated.append(share._replace(inputs=self.module.scores(share.inputs)))

    @torch.no_grad()
    def on_validation_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._keep_if_best(trainer)
        while self._in_training:
            Tensor.copy_(*self._in_training.pop())

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        trainer.should_stop |= self._exhausted(trainer.current_epoch + 1)

    @torch.no_grad()
    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._finished = self._exhausted(trainer.current_epoch)
        if self._best:
            for name, parameter in self._trained():
                parameter.copy_(self._best["weights"][name])
            scores, Y = (part.to(pl_module.device) for part in self._best["validated"])
            self.module.calibration.fit(scores, Y, self._solver.miss_cost)
        if not self._finished:
            self.warn_stopped_early()

    def summary(self) -> dict[str, Any] | None:
        if not self._finished:
            return None
        return {
            "penalties": self.penalties._asdict(),
            "loss": self._solver.loss,
            "best_epoch": self._best["epoch"],
            "validation_map": self._best["precision"],
        }

    def state_dict(self) -> dict[str, Any]:
        return self._best

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._best = state_dict

    def _keep_if_best(self, trainer: Trainer) -> None:
        scores, Y = all_rows(self._validated, self.team)
        self._validated = []
        if not scores.isfinite().all():
            raise TokenError("training diverged; lower the learning rates")
        precision = mean_average_precision(Y.cpu().numpy(), scores.cpu().numpy())
        logged: dict[str, Any] = {"val_loss": self._loss(scores, Y), "val_map": precision}
        self.module.log_dict(logged, sync_dist=True)
        # The starting weights compete too, if the sanity check saw every row.
        partial = trainer.sanity_checking and trainer.num_sanity_val_steps != math.inf
        if partial or trainer.state.fn != "fit":
            return
        if precision > self._best.get("precision", -1):
            self._best = {
                "precision": precision,
                "epoch": 0 if trainer.sanity_checking else trainer.current_epoch + 1,
                "weights": {name: p.detach().to("cpu", copy=True) for name, p in self._trained()},
                "validated": [scores, Y],
                "since": 0,
            }
        else:
            self._best["since"] += 1

    def _share_of_loss(self, scores: Tensor, share: Share) -> Tensor:
        """DDP takes the mean of these, which is then the loss of the whole batch's rows."""
        if self.team.size == 1:
            return self._loss(scores, share.Y)
        real = torch.from_numpy(share.positions != FILLER).to(scores.device)
        weight = len(scores) * self.team.size / self.team.add_up(real.sum())
        return weight * self._loss(scores, torch.where(real[:, None], share.Y, torch.nan))

    def _loss(self, scores: Tensor, Y: Tensor) -> Tensor:
        if self._solver.loss == "logistic":
            slope, offset = (part.to(scores) for part in self._to_logits)
            scores = slope * scores + offset
        return masked_loss(scores, Y, self._solver.loss)

    def _exhausted(self, epochs_done: int) -> bool:
        stale: int = self._best.get("since", 0)
        return epochs_done >= self._solver.epochs or stale >= self._solver.patience

    def _network_weights(self) -> list[Tensor]:
        return [p for p in self.module.network.parameters() if p.requires_grad]

    def _trained(self) -> list[tuple[str, Tensor]]:
        return [(name, p) for name, p in self.module.named_parameters() if p.requires_grad]


def _size(weights: Tensor) -> float:
    return float(weights.detach().square().mean().sqrt()) or 1.0
