"""Trains a checker's adapter: low-rank changes to its upper layers, and a head that judges each piece of a claim."""

import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from transformers import get_wsd_schedule

from benchmarks.fit.lessons import Lesson
from summlens.pipeline.models.checker import label_places
from summlens.pipeline.models.checkpoint import Checkpoint
from summlens.pipeline.models.deberta import ClaimsNetwork

_RANK = 16
_CLAIMS_A_STEP = 16
_SMOOTHING = 0.01


class Course(NamedTuple):
    frozen_layers: int
    learning_rate: float
    repeats: dict[str, float]  # how often each kind of lesson is shown, on average, if not once
    start: Path | None = None  # an adapter to go on from


class _LowRank(torch.nn.Module):
    def __init__(self, base: torch.nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = torch.nn.Parameter(torch.randn(_RANK, base.in_features) / base.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(base.out_features, _RANK))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        changed: torch.Tensor = self.base(x) + x @ self.down.T @ self.up.T
        return changed


def train(checkpoint: Checkpoint, course: Course, lessons: list[Lesson], output: Path) -> None:
    torch.manual_seed(0)
    tokenizer, network = checkpoint.tokenizer(), ClaimsNetwork(checkpoint).eval()
    entailed, contradicted = label_places(checkpoint)
    assert contradicted is not None
    trained, steps = _add_adapter(network, course), list(_steps(lessons, course.repeats))
    optimiser = torch.optim.AdamW(trained.values(), course.learning_rate, betas=(0.9, 0.98), weight_decay=0, fused=True)
    schedule = get_wsd_schedule(optimiser, 20, len(steps) * 2 // 3, len(steps), decay_type="linear")
    losses, began = [], time.monotonic()
    for number, step in enumerate(steps, 1):
        network.project_positions()
        for lesson in step:
            loss = _loss(network, tokenizer, lesson, entailed, contradicted)
            (loss / _CLAIMS_A_STEP).backward()
            losses.append(loss.item() / len(lesson.examples))
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if number % 20 == 0 or number == len(steps):
            minutes = (time.monotonic() - began) / 60
            print(f"step {number} of {len(steps)}, {minutes:.1f} min: loss {sum(losses) / len(losses):.3f}", flush=True)
            losses.clear()
            save_file({name: parameter.detach().half() for name, parameter in trained.items()}, output)


def _add_adapter(network: ClaimsNetwork, course: Course) -> dict[str, torch.nn.Parameter]:
    """What is trained, under the names that the network merges."""
    network.requires_grad_(False)
    network.piece_head.weight.zero_()
    network.piece_head.bias.fill_(2)
    network.model.classifier.weight.mul_(0.5)  # or the first steps would flatten its features to make it less sure
    trained: dict[str, torch.nn.Parameter] = {}
    for name, module in list(network.named_modules()):
        if not isinstance(module, torch.nn.Linear):
            continue
        if name in ("piece_head", "model.classifier"):
            trained |= dict(module.requires_grad_().named_parameters(name))
        elif ".layer." not in name or int(name.split(".layer.")[1].split(".")[0]) >= course.frozen_layers:
            network.set_submodule(name, change := _LowRank(module))
            trained |= {f"{name}.weight.up": change.up, f"{name}.weight.down": change.down}
    for name, value in (load_file(course.start) if course.start else {}).items():
        trained[name].data.copy_(value)
    return trained


def _steps(lessons: list[Lesson], repeats: dict[str, float]) -> Iterator[list[Lesson]]:
    """Each has several passages, since the claims on one pull the same way."""
    chance = random.Random(0)
    taken = [own for own in lessons for _ in range(int(repeats.get(own.kind, 1) + chance.random()))]
    step: list[Lesson] = []
    for lesson in chance.sample(taken, len(taken)):
        step.append(lesson)
        if len(step) > 1 and sum(len(own.examples) for own in step) >= _CLAIMS_A_STEP:
            yield step
            step = []


def _packed(passage: list[int], claims: list[list[int]]) -> tuple[list[int], list[int]]:
    """Ids and types as `ClaimsNetwork` takes them. Each text comes with its [CLS] and [SEP]."""
    numbered = list(enumerate([passage, *claims]))
    return (
        [*(claim[0] for claim in claims), *(piece for _, ids in numbered for piece in ids[1:])],
        [*range(1, len(claims) + 1), *(number for number, ids in numbered for _ in ids[1:])],
    )


def _loss(network: ClaimsNetwork, tokenizer: Any, lesson: Lesson, entailed: int, contradicted: int) -> torch.Tensor:
    """Summed over the claims: is it supported; if not, is it contradicted; and which of its pieces are wrong."""
    encodings = [tokenizer.encode(example.claim) for example in lesson.examples]
    ids, types = torch.tensor(_packed(tokenizer.encode(lesson.passage).ids, [e.ids for e in encodings]))[:, None]
    [logits], [pieces] = network(ids, types)
    logits = logits[: len(encodings)]
    neutral = 3 - entailed - contradicted
    entailment = logits[:, entailed] - logits[:, [contradicted, neutral]].logsumexp(1)
    supported = torch.tensor([float(example.supported) for example in lesson.examples])
    loss = cross_entropy(entailment, supported.clamp(_SMOOTHING, 1 - _SMOOTHING), reduction="sum")

    kinds = [{span.contradicts for span in example.spans or []} for example in lesson.examples]
    known = torch.tensor([float(own in ({True}, {False})) for own in kinds])
    contradicts = torch.tensor([float(True in own) for own in kinds])
    loss += 0.4 * cross_entropy(logits[:, contradicted] - logits[:, neutral], contradicts, known, reduction="sum")

    targets, weights = torch.ones_like(pieces), torch.zeros_like(pieces)
    for number, (example, encoding) in enumerate(zip(lesson.examples, encodings, strict=True), 1):
        if example.spans is not None:
            wrong = [any(s.start < end and start < s.end for s in example.spans) for start, end in encoding.offsets]
            own, places = torch.tensor(wrong[1:-1]).float(), (types[0] == number).nonzero()[1:-1, 0]
            # A short error weighs more for each piece than a long one.
            targets[places], weights[places] = 1 - own, own * 0.5 / own.sum().clamp(min=1) ** 0.7 + (1 - own) / 20
    return loss + cross_entropy(pieces, targets, weights, reduction="sum")
