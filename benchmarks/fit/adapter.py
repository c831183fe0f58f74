"""Trains a checker's adapter: low-rank changes to its upper layers, and a head that judges each piece of a claim."""

import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from transformers import get_wsd_schedule

from benchmarks.fit.lessons import Example, Lesson
from summlens.pipeline.basics.cores import cores
from summlens.pipeline.models.checker import label_places
from summlens.pipeline.models.checkpoint import Checkpoint
from summlens.pipeline.models.deberta import ClaimNetwork

_CLAIMS_A_STEP, _LEARNING_RATE = 16, 4e-4
_SMOOTHING = 0.01
_LEARNT = 0.5  # a loss


class _LowRank(torch.nn.Module):
    def __init__(self, base: torch.nn.Module, up: Tensor, down: Tensor) -> None:
        super().__init__()
        self.base, self.up, self.down = base, torch.nn.Parameter(up.float()), torch.nn.Parameter(down.float())

    def forward(self, x: Tensor) -> Tensor:
        changed: Tensor = self.base(x) + x @ self.down.T @ self.up.T
        return changed


def train(checkpoint: Checkpoint, lessons: list[Lesson], adapter: Path) -> None:
    """Goes on from `adapter`, and replaces it."""
    tokenizer, network = checkpoint.tokenizer(), ClaimNetwork(checkpoint).eval()
    tokenizer.enable_truncation(checkpoint.max_tokens)
    entailed, contradicted = label_places(checkpoint)
    assert contradicted is not None
    trained, steps = _add_adapter(network, load_file(adapter)), list(_steps(lessons))
    optimiser = torch.optim.AdamW(trained.values(), _LEARNING_RATE, betas=(0.9, 0.98), weight_decay=0, fused=True)
    schedule = get_wsd_schedule(optimiser, 20, len(steps) * 2 // 3, len(steps), decay_type="linear")

    def learn(example: Example) -> float:
        loss = _loss(network, tokenizer, example, entailed, contradicted)
        # What is learnt already is passed back seldom, and then counts for more.
        if random.Random(example.claim).random() < (chance := min(1, loss.item() / _LEARNT)):
            (loss / chance / _CLAIMS_A_STEP).backward()
        return loss.item()

    losses, began = list[float](), time.monotonic()
    with ThreadPoolExecutor(cores(), initializer=torch.set_num_threads, initargs=(1,)) as pool:
        for number, step in enumerate(steps, 1):
            if number % 4 == 1:  # it is costly, and changes slowly
                network.project_positions()
            losses += pool.map(learn, sorted(step, key=lambda example: -len(example.passage)))
            torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            if number % 20 == 0 or number == len(steps):
                minutes = (time.monotonic() - began) / 60
                print(f"step {number} of {len(steps)}, {minutes:.1f} min: loss {np.mean(losses):.3f}", flush=True)
                losses.clear()
                # `save_file` would replace the link of an editable install, and not the file.
                adapter.write_bytes(save({name: parameter.detach().half() for name, parameter in trained.items()}))


def _add_adapter(network: ClaimNetwork, start: dict[str, Tensor]) -> dict[str, torch.nn.Parameter]:
    """What is trained, under the names that the network merges."""
    network.requires_grad_(False)
    trained: dict[str, torch.nn.Parameter] = {}
    for name, module in list(network.named_modules()):
        up, down = f"{name}.weight.up", f"{name}.weight.down"
        if f"{name}.weight" in start:
            module.load_state_dict({own: start[f"{name}.{own}"] for own in ("weight", "bias")})
            trained |= dict(module.requires_grad_().named_parameters(name))
        elif up in start:
            network.set_submodule(name, change := _LowRank(module, start[up], start[down]))
            trained |= {up: change.up, down: change.down}
    return trained


def _steps(lessons: list[Lesson]) -> Iterator[list[Example]]:
    step: list[Example] = []
    for lesson in random.Random(0).sample(lessons, len(lessons)):
        step += lesson
        if len(step) >= _CLAIMS_A_STEP:
            yield step
            step = []


def _loss(network: ClaimNetwork, tokenizer: Any, example: Example, entailed: int, contradicted: int) -> Tensor:
    """Is the claim supported; if not, is it contradicted; and which of its pieces are wrong."""
    encoding = tokenizer.encode(example.passage, example.claim)
    [logits], [pieces] = network(torch.tensor([encoding.ids]), torch.tensor([encoding.type_ids]))
    neutral = 3 - entailed - contradicted
    entailment = logits[entailed] - logits[[contradicted, neutral]].logsumexp(0)
    loss = cross_entropy(entailment, torch.tensor(1 - _SMOOTHING if example.supported else _SMOOTHING))
    if example.spans is None:
        return loss
    if (kinds := {span.contradicts for span in example.spans}) in ({True}, {False}):
        loss += 0.4 * cross_entropy(logits[contradicted] - logits[neutral], torch.tensor(float(True in kinds)))
    places = [i for i, sequence in enumerate(encoding.sequence_ids) if sequence == 1]
    offsets = np.array(encoding.offsets)[places]
    wrong = torch.tensor(
        [any(s.start < end and start < s.end for s in example.spans) for start, end in offsets]
    ).float()
    # A short error weighs more for each piece than a long one.
    weights = wrong * 0.5 / wrong.sum().clamp(min=1) ** 0.7 + (1 - wrong) / 20
    return loss + cross_entropy(pieces[places], 1 - wrong, weights, reduction="sum")
