"""The coefficients that were fitted to labels, and the models that they were fitted for."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from summlens.pipeline import DATA
from summlens.pipeline.support.signals import Features, Values

FITTED = DATA / "fitted"
CALIBRATIONS = FITTED / "calibrations.json"


@dataclass(frozen=True)
class Linear:
    bias: float
    weights: dict[str, float]

    def __call__(self, features: Features) -> Values:
        """Log-odds."""
        odds: Values = self.bias + np.sum([weight * features[name] for name, weight in self.weights.items()], axis=0)
        return odds


@dataclass(frozen=True)
class Calibration:
    summary: Linear
    words: Linear
    agreement: dict[str, float]  # by quadrant: the share that was labelled faithful, in sets that nothing was fitted on

    @property
    def fingerprint(self) -> str:
        coefficients = json.dumps([asdict(self.summary), asdict(self.words)])
        return hashlib.sha256(coefficients.encode()).hexdigest()[:8] if self.agreement else "none"


# With models that nothing was fitted for, a claim gets the checker's own verdict, and a word its closeness.
UNCALIBRATED = Calibration(Linear(0, {"weakest_claim": 1}), Linear(-4, {"closeness": 8}), {})


def calibration_for(models_key: str) -> Calibration:
    found = json.loads(CALIBRATIONS.read_text(encoding="utf-8")).get(models_key)
    return (
        Calibration(Linear(**found["summary"]), Linear(**found["words"]), found["agreement"]) if found else UNCALIBRATED
    )


def adapter_path(checker_fingerprint: str) -> Path:
    return FITTED / f"adapter-{checker_fingerprint}.safetensors"


def adapter_for(checker_fingerprint: str) -> Path | None:
    path = adapter_path(checker_fingerprint)
    return path if path.exists() else None
