"""Trains a checker's adapter: low-rank changes to its upper layers, and a head that judges each piece of a claim."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from transformers import get_wsd_schedule

from benchmarks.fit.lessons import Example, Lesson
from summlens.pipeline.models.checker import label_places
from summlens.pipeline.models.checkpoint import Checkpoint
from summlens.pipeline.models.deberta import ClaimNetwork

_RANK = 16
_CLAIMS_A_STEP = 16
_SMOOTHING = 0.01
_LEARNT = 0.3  # a loss
_FROZEN_LAYERS, _LEARNING_RATE = 3, 4e-4
# How many lessons of each kind are shown: what one core gets through in an hour.
_SHOWN = {
    "read twins": 1553,
    "read right": 1900,
    "read wrong": 1100,
    "written twins": 700,
    "llm_news right": 2000,
    "llm_news wrong": 650,
    "llm_passages right": 400,
    "llm_passages wrong": 250,
    "fib_xsum right": 200,
    "fib_xsum wrong": 200,
    "xsumfaith wrong": 60,
    "bump right": 100,
    "bump wrong": 100,
    "diasumfact right": 194,
    "diasumfact wrong": 214,
}


class _LowRank(torch.nn.Module):
    def __init__(self, base: torch.nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = torch.nn.Parameter(torch.randn(_RANK, base.in_features) / base.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(base.out_features, _RANK))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        changed: torch.Tensor = self.base(x) + x @ self.down.T @ self.up.T
        return changed


def train(checkpoint: Checkpoint, lessons: list[Lesson], start: Path, output: Path) -> None:
    torch.manual_seed(0)
    tokenizer, network = checkpoint.tokenizer(), ClaimNetwork(checkpoint).eval()
    entailed, contradicted = label_places(checkpoint)
    assert contradicted is not None
    trained, steps = _add_adapter(network, start), list(_steps(lessons))
    optimiser = torch.optim.AdamW(trained.values(), _LEARNING_RATE, betas=(0.9, 0.98), weight_decay=0, fused=True)
    schedule = get_wsd_schedule(optimiser, 20, len(steps) * 2 // 3, len(steps), decay_type="linear")
    losses, began = [], time.monotonic()
    for number, step in enumerate(steps, 1):
        network.project_positions()
        for example in step:
            loss = _loss(network, tokenizer, example, entailed, contradicted)
            losses.append(loss.item())
            # What is learnt already is passed back seldom, and then counts for more.
            if torch.rand(()) < (chance := min(1, loss.item() / _LEARNT)):
                (loss / chance / _CLAIMS_A_STEP).backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if number % 20 == 0 or number == len(steps):
            minutes = (time.monotonic() - began) / 60
            print(f"step {number} of {len(steps)}, {minutes:.1f} min: loss {sum(losses) / len(losses):.3f}", flush=True)
            losses.clear()
            save_file({name: parameter.detach().half() for name, parameter in trained.items()}, output)


def _add_adapter(network: ClaimNetwork, start: Path) -> dict[str, torch.nn.Parameter]:
    """What is trained, under the names that the network merges."""
    network.requires_grad_(False)
    trained: dict[str, torch.nn.Parameter] = {}
    for name, module in list(network.named_modules()):
        if not isinstance(module, torch.nn.Linear):
            continue
        if name in ("piece_head", "model.classifier"):
            trained |= dict(module.requires_grad_().named_parameters(name))
        elif ".layer." not in name or int(name.split(".layer.")[1].split(".")[0]) >= _FROZEN_LAYERS:
            network.set_submodule(name, change := _LowRank(module))
            trained |= {f"{name}.weight.up": change.up, f"{name}.weight.down": change.down}
    for name, value in load_file(start).items():
        trained[name].data.copy_(value)
    return trained


def _steps(lessons: list[Lesson]) -> Iterator[list[Example]]:
    """Supported claims are plenty, and those in words of their own teach most. Scarce lessons are shown again."""
    chance, taken = np.random.default_rng(0), list[Lesson]()
    for kind, count in _SHOWN.items():
        own = [lesson for lesson in lessons if lesson.kind == kind]
        weights = np.array([0.15 + lesson.examples[0].novelty if kind.endswith("right") else 1 for lesson in own])
        rounds, rest = divmod(count, len(own))
        taken += own * rounds + [own[i] for i in chance.choice(len(own), rest, False, weights / weights.sum())]
    step: list[Example] = []
    for i in chance.permutation(len(taken)):
        step += taken[i].examples
        if len(step) >= _CLAIMS_A_STEP:
            yield step
            step = []


def _loss(network: ClaimNetwork, tokenizer: Any, example: Example, entailed: int, contradicted: int) -> torch.Tensor:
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
