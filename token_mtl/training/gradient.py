"""Proximal gradient training: any loss, unknown labels, and a network under the head."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import torch
from pytorch_lightning import LightningModule, Trainer
from torch import Tensor
from torch.nn import functional
from torch.optim import AdamW

from token_mtl.errors import TokenError
from token_mtl.metrics import mean_average_precision
from token_mtl.solver.alternating import Penalties
from token_mtl.solver.batch import PADDING, Batch, gather_rows
from token_mtl.solver.settings import GradientSolver
from token_mtl.training.model import TokenModel
from token_mtl.training.positions import RowPositions
from token_mtl.training.procedure import Procedure

_WARM_UP = 0.06  # of all steps
_SEEDS_PER_RANK = 2**20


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

    def __init__(self, model: TokenModel, solver: GradientSolver) -> None:
        super().__init__(model)
        self._solver = solver
        self._penalties = Penalties(0, 0, 0)._replace(**solver.given_penalties())
        self._best: dict[str, Any] = {}
        self._validated: list[Batch] = []

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        super().setup(trainer, pl_module, stage)
        if self.fitting:
            self._best = {}
        pulled = self._network_weights() if self.fitting and self._solver.pull_back else []
        # DDP has yet to give every rank the first one's weights.
        starts = self.processes.on_first(lambda: [p.detach().clone() for p in pulled])
        self._pretrained = list(zip(pulled, starts, strict=True))

    def optimizer(self, trainer: Trainer) -> AdamW:
        head, solver = self.model.head, self._solver
        groups: list[dict[str, Any]] = [
            {"params": [weights], "peak_lr": solver.lr * _size(weights), "weight_decay": 0}
            for weights in head.parameters()
        ]
        if network := self._network_weights():
            groups.append({"params": network, "peak_lr": solver.network_lr})
        # Under mixed precision, Lightning cannot clip the gradients of a fused optimiser.
        optimizer = AdamW(groups, fused=not trainer.gradient_clip_val)
        head.regularise(optimizer, *self._penalties[:3])
        return optimizer

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        super().on_train_start(trainer, pl_module)
        if not trainer.enable_validation:
            raise TokenError("the gradient solver needs a validation loader, to calibrate on")
        if not math.isfinite(trainer.num_training_batches):
            raise TokenError("the gradient solver needs a training loader with a length")

    def needs_batch(self, trainer: Trainer, index: int) -> bool:
        return not self._is_done(trainer.current_epoch)

    def training_step(self, trainer: Trainer, batch: Sequence[Any], index: int) -> Tensor:
        if index == 0:
            self._seed_dropout(trainer)
        self._set_learning_rates(trainer)
        rows = self.positions.attach(batch)
        head, scores = self.model.head, self.model.scores(rows.inputs)
        with torch.autocast(scores.device.type, enabled=False):
            loss = self._loss_on_this_rank(scores, rows)
            loss = loss + self._penalties.alpha / 2 * (head.L @ head.S).square().sum()
        trainer.lightning_module.log("train_loss", loss, batch_size=len(scores), sync_dist=True)
        return loss

    @torch.no_grad()
    def on_validation_epoch_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._validation_positions = RowPositions(trainer.val_dataloaders, self.processes)
        self._before_pull_back = [(weights, weights.clone()) for weights, _ in self._pretrained]
        for weights, start in self._pretrained:
            weights.lerp_(start.to(weights), self._solver.pull_back)

    def validation_step(self, batch: Sequence[Any]) -> None:
        rows = self._validation_positions.attach(batch)
        self._validated.append(rows._replace(inputs=self.model.scores(rows.inputs)))

    @torch.no_grad()
    def on_validation_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        scores, Y, *_ = gather_rows(self._validated, self.processes)
        self._validated = []
        if not scores.isfinite().all():
            raise TokenError("training diverged; lower the learning rates")
        precision = mean_average_precision(Y.cpu().numpy(), scores.cpu().numpy())
        logged: dict[str, Any] = {"val_loss": self._loss(scores, Y), "val_map": precision}
        pl_module.log_dict(logged, sync_dist=True)
        # The starting weights compete too, if the sanity check saw every row.
        saw_all = not trainer.sanity_checking or trainer.num_sanity_val_steps == math.inf
        if self.fitting and saw_all:
            epoch = 0 if trainer.sanity_checking else trainer.current_epoch + 1
            self._keep_if_best(epoch, precision, scores, Y)
        for weights, in_training in self._before_pull_back:
            weights.copy_(in_training)
        self._before_pull_back = []

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._finish_if_done(trainer, trainer.current_epoch + 1)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._finish_if_done(trainer, trainer.current_epoch)
        self.model.load_state_dict(self.final_weights(), strict=False)
        super().on_train_end(trainer, pl_module)

    def final_weights(self) -> dict[str, Tensor]:
        weights: dict[str, Tensor] = self._best.get("weights", {})
        return weights

    def state_dict(self) -> dict[str, Any]:
        return self._best

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._best = state_dict

    def _seed_dropout(self, trainer: Trainer) -> None:
        """Once an epoch, so that a resumed run drops the same units as an unbroken one."""
        seed = self._solver.seed * self._solver.epochs + trainer.current_epoch
        seed += _SEEDS_PER_RANK * self.processes.rank
        torch.default_generator.manual_seed(seed)
        if trainer.strategy.root_device.type == "cuda":
            torch.cuda.manual_seed(seed)

    def _set_learning_rates(self, trainer: Trainer) -> None:
        """A short warm-up and a linear decay. Their length is known once the loader is."""
        per_epoch = math.ceil(trainer.num_training_batches / trainer.accumulate_grad_batches)
        step, steps = trainer.global_step, self._solver.epochs * per_epoch
        factor = max(0, min((step + 1) / math.ceil(_WARM_UP * steps), 1 - step / steps))
        for group in trainer.optimizers[0].param_groups:
            group["lr"] = factor * group["peak_lr"]

    def _keep_if_best(self, epoch: int, precision: float, scores: Tensor, Y: Tensor) -> None:
        if precision <= self._best.get("precision", -1):
            self._best["validations_since"] += 1
            return
        calibration = copy.deepcopy(self.model.calibration).fit(scores, Y, self._solver.miss_cost)
        weights = {name: p for name, p in self.model.named_parameters() if p.requires_grad}
        kept = weights | calibration.state_dict(prefix="calibration.")
        self._best = {
            "precision": precision,
            "epoch": epoch,
            "weights": {name: p.detach().to("cpu", copy=True) for name, p in kept.items()},
            "validations_since": 0,
        }

    def _finish_if_done(self, trainer: Trainer, epochs_done: int) -> None:
        if not self._is_done(epochs_done):
            return
        if not self._best:
            raise TokenError("the trainer never validated, so the model cannot be calibrated")
        trainer.should_stop = True
        self.summary = {
            "penalties": self._penalties._asdict(),
            "loss": self._solver.loss,
            "best_epoch": self._best["epoch"],
            "validation_map": self._best["precision"],
        }

    def _is_done(self, epochs_done: int) -> bool:
        stale: int = self._best.get("validations_since", 0)
        return epochs_done >= self._solver.epochs or stale >= self._solver.patience

    def _loss_on_this_rank(self, scores: Tensor, rows: Batch) -> Tensor:
        """DDP takes the mean over the ranks, which is then the loss of the whole batch."""
        if self.processes.size == 1:
            return self._loss(scores, rows.Y)
        real = torch.from_numpy(rows.positions != PADDING).to(scores.device)
        weight = len(scores) * self.processes.size / self.processes.all_reduce(real.sum())
        return weight * self._loss(scores, torch.where(real[:, None], rows.Y, torch.nan))

    def _loss(self, scores: Tensor, Y: Tensor) -> Tensor:
        if self._solver.loss == "logistic":
            # The calibration stays as it was until training ends. Through it, the weights that
            # least squares found start out as good log-odds.
            slope, offset = (part.to(scores) for part in self.model.calibration.linearised())
            scores = slope * scores + offset
        return masked_loss(scores, Y, self._solver.loss)

    def _network_weights(self) -> list[Tensor]:
        return [p for p in self.model.network.parameters() if p.requires_grad]


def _size(weights: Tensor) -> float:
    return float(weights.detach().square().mean().sqrt()) or 1.0
