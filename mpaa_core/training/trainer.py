"""The training loop for every model. A training module maps a batch of item indices to a loss."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from torch import Tensor, nn
from tqdm import tqdm

from mpaa_core.atomic_write import atomic_output_path

_SAVE_INTERVAL = 120  # seconds


@dataclass(frozen=True, kw_only=True)
class TrainerConfig:
    """Optimization settings.

    Learning rates rise linearly over the first `warm_up` fraction of the steps and, with `decay`, fall
    linearly to 0. `items_per_step` is the total over all processes, so results do not depend on their count.
    `clip` is the maximum gradient norm.
    """

    epochs: int
    items_per_step: int
    seed: int = 0
    warm_up: float = 0.06
    decay: bool = True
    clip: float = 5.0


class _BestWeights:
    """The trainable parameters of the epoch with the highest score."""

    def __init__(self) -> None:
        self.score = -math.inf
        self.weights: dict[str, Tensor] = {}

    def update_if_better(self, score: float, module: nn.Module) -> None:
        if score >= self.score:
            trainable = ((name, value) for name, value in module.named_parameters() if value.requires_grad)
            self.score = float(score)
            self.weights = {name: value.detach().clone() for name, value in trainable}

    def state_dict(self) -> dict[str, Any]:
        return vars(self)

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)


def run_training_loop(
    module: nn.Module,
    optimiser: torch.optim.Optimizer,
    item_count: int,
    config: TrainerConfig,
    state: Path | None = None,
    after_epoch: Callable[[int], float | None] | None = None,
) -> None:
    """Train `module`, whose forward maps indices (batch,) below `item_count` to their mean loss.

    Progress is saved to the file `state`, from which an interrupted run resumes. `after_epoch` receives the
    epoch index, in eval mode and without gradients. If it returns scores, `module` ends with the weights of
    the highest-scoring epoch.
    """
    accelerator = Accelerator(kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)])
    steps_per_epoch = math.ceil(item_count / config.items_per_step)
    steps = config.epochs * steps_per_epoch
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser,
        lambda step: min((step + 1) / (config.warm_up * steps + 1), 1 - config.decay * step / max(steps, 1)),
    )
    parallel_module, prepared_optimiser = accelerator.prepare(module, optimiser)
    best = _BestWeights()
    # These keys are the format of the `state` file.
    parts: dict[str, Any] = {"lesson": module, "optimiser": optimiser, "schedule": schedule, "best": best}
    if state and state.exists():
        for name, saved in torch.load(state, accelerator.device, weights_only=True).items():
            parts[name].load_state_dict(saved)

    first_step, saved_at = schedule.last_epoch, time.monotonic()
    title, is_quiet = f"Training ({state.stem})" if state else "Training", not accelerator.is_main_process
    process_index, process_count = accelerator.process_index, accelerator.num_processes
    for step in tqdm(
        range(first_step, steps), title, steps, initial=first_step, mininterval=5, disable=is_quiet
    ):
        epoch, batch_index = divmod(step, steps_per_epoch)
        # Seed by step, so that a resumed run draws the same values as an uninterrupted one.
        if batch_index == 0 or step == first_step:
            order = torch.randperm(item_count, generator=torch.manual_seed(config.seed * 1000 + epoch))
        torch.manual_seed((config.seed * 1_000_000 + step) * process_count + process_index)
        batch = order[batch_index * config.items_per_step :][: config.items_per_step].to(accelerator.device)
        local_batch = batch[process_index::process_count]

        module.train()
        module.zero_grad()
        # A process with an empty `local_batch` must still join the all-reduce, with weight 0.
        weight = len(local_batch) * process_count / len(batch)
        accelerator.backward(parallel_module(local_batch if len(local_batch) else batch) * weight)
        accelerator.clip_grad_norm_(module.parameters(), config.clip)
        prepared_optimiser.step()
        schedule.step()

        if after_epoch and batch_index == steps_per_epoch - 1:
            module.eval()
            with torch.no_grad():
                if (score := after_epoch(epoch)) is not None:
                    best.update_if_better(score, module)
        if state and accelerator.is_main_process and time.monotonic() - saved_at >= _SAVE_INTERVAL:
            with atomic_output_path(state) as temporary_path:
                torch.save({name: part.state_dict() for name, part in parts.items()}, temporary_path)
            saved_at = time.monotonic()

    module.load_state_dict(best.weights, strict=False)
    accelerator.wait_for_everyone()
    if state and accelerator.is_main_process:
        state.unlink(missing_ok=True)
