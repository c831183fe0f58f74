"""`--fail-under`: whether a release's scores are good enough."""

import math
from collections.abc import Sequence
from typing import Any

from summlens.pipeline.errors import SummLensError
from summlens.pipeline.example import REFERENCE
from summlens.pipeline.metrics.catalogue import METRICS


def parse_floors(given: Sequence[str]) -> dict[str, float]:
    floors: dict[str, float] = {}
    for text in given:
        name, _, value = text.rpartition("=")
        try:
            floors[name or "semantic"] = max(float(value), floors.get(name or "semantic", -math.inf))
        except ValueError:
            raise SummLensError(
                f"--fail-under takes a number, or a metric and one: 0.7, or rouge1=0.3. Not {text}."
            ) from None
        if name and name not in METRICS:
            raise SummLensError(f"There is no metric {name!r}. Choose from: {', '.join(METRICS)}.")
    return floors


def shortfalls(systems: dict[str, Any], floors: dict[str, float], *, named: bool) -> list[str]:
    """The reference is no release, so it is held to the floors only if it was named, or is all there is."""
    judged = [system for system in systems if named or system != REFERENCE] or list(systems)
    found = []
    for system in judged:
        for name, floor in floors.items():
            mean = systems[system]["means"].get(name, {}).get("mean")
            if mean is None or not mean >= floor:
                found.append(
                    f"{system} has no score for {name}."
                    if mean is None
                    else f"{system}: mean {name} {mean:.4f} is under {floor:g}."
                )
    return found
