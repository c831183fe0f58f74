"""Trains the checker's adapter: low-rank changes to its upper layers, and a head that judges each piece of a claim.

python -m benchmarks.fit.adapter EXAMPLES.jsonl ADAPTER.safetensors
"""

import json
import random
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from transformers import get_linear_schedule_with_warmup

from summlens.pipeline.models.checker import CheckerNetwork, label_places, pair_tokenizer
from summlens.pipeline.models.checkpoint import find_checkpoint
from summlens.pipeline.models.runtime import Tokens, padded
from summlens.pipeline.presets import CHECKER

RANK = 16
FROZEN_LAYERS = 3
BATCH = 16
LEARNING_RATE = 6e-4
REPEATS = {"bump": 2}

Row = dict[str, Any]


class LowRank(torch.nn.Module):
    def __init__(self, base: torch.nn.Linear) -> None:
        super().__init__()
        self.base = base.bfloat16()
        self.down = torch.nn.Parameter(torch.randn(RANK, base.in_features) / base.in_features**0.5)
        self.up = torch.nn.Parameter(torch.zeros(base.out_features, RANK))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = x.bfloat16()
        changed: torch.Tensor = self.base(x) + x @ self.down.T @ self.up.T
        return changed


def add_adapter(network: CheckerNetwork) -> dict[str, torch.nn.Parameter]:
    """What is trained, under the names that `CheckerNetwork` merges."""
    network.requires_grad_(False)
    trained: dict[str, torch.nn.Parameter] = {}
    for name, module in list(network.named_modules()):
        if not isinstance(module, torch.nn.Linear):
            continue
        if name in ("piece_head", "model.classifier"):
            trained |= dict(module.requires_grad_().named_parameters(name))
        elif ".layer." not in name or int(name.split(".layer.")[1].split(".")[0]) >= FROZEN_LAYERS:
            network.set_submodule(name, change := LowRank(module))
            trained |= {f"{name}.weight.up": change.up, f"{name}.weight.down": change.down}
    return trained


def batches(rows: list[Row]) -> list[list[Row]]:
    random.shuffle(rows)
    rows.sort(key=lambda row: len(row["encoding"].ids) // 8)
    grouped = [rows[at : at + BATCH] for at in range(0, len(rows), BATCH)]
    return random.sample(grouped, len(grouped))


def loss_of(network: CheckerNetwork, batch: list[Row], entailed: int, contradicted: int) -> torch.Tensor:
    encodings = [row["encoding"] for row in batch]
    inputs = padded([Tokens(e.ids, e.type_ids) for e in encodings])
    inputs = np.pad(inputs, [(0, 0), (0, 0), (0, -inputs.shape[2] % 8)])  # bfloat16 compiles a kernel for each shape
    with torch.autocast("cpu", torch.bfloat16):
        logits, pieces = (output.float() for output in network(*torch.from_numpy(inputs)))
    neutral = 3 - entailed - contradicted
    entailment = logits[:, entailed] - logits[:, [contradicted, neutral]].logsumexp(1)
    loss = cross_entropy(entailment, torch.tensor([row["supported"] for row in batch]) * 0.96 + 0.02)

    known = torch.tensor([row["contradicts"] is not None for row in batch]).float()
    contradicts = torch.tensor([bool(row["contradicts"]) for row in batch]).float()
    loss += 0.5 * cross_entropy(logits[:, contradicted] - logits[:, neutral], contradicts, known)

    targets, weights = torch.ones_like(pieces), torch.zeros_like(pieces)
    for i, (row, encoding) in enumerate(zip(batch, encodings, strict=True)):
        for j, ((start, end), sequence) in enumerate(zip(encoding.offsets, encoding.sequence_ids, strict=True)):
            if sequence == 1 and row["spans"] is not None:
                wrong = any(a < end and start < b for a, b in row["spans"])
                targets[i, j], weights[i, j] = float(not wrong), 2.0 if wrong else 1.0
    return loss + 1.5 * cross_entropy(pieces, targets, weights, reduction="sum") / weights.sum().clamp(min=1)


def main(examples: Path, output: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    checkpoint = find_checkpoint(CHECKER)
    tokenizer, network = pair_tokenizer(checkpoint), CheckerNetwork(checkpoint).eval()
    entailed, contradicted = label_places(checkpoint)
    assert contradicted is not None
    rows = [json.loads(line) for line in dict.fromkeys(examples.read_text(encoding="utf-8").splitlines())]
    for row in rows:
        row["encoding"] = tokenizer.encode(row["passage"], row["claim"])
    steps = batches([row for row in rows for _ in range(REPEATS.get(row["kind"], 1))])

    trained = add_adapter(network)
    optimiser = torch.optim.AdamW(trained.values(), LEARNING_RATE, weight_decay=0.0, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, 40, len(steps))
    recent = []
    for step, batch in enumerate(steps, 1):
        loss = loss_of(network, batch, entailed, contradicted)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        recent.append(loss.item())
        if step % 50 == 0:
            print(f"step {step} of {len(steps)}: loss {sum(recent[-50:]) / 50:.3f}", flush=True)
    save_file({name: parameter.detach().half() for name, parameter in trained.items()}, output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
