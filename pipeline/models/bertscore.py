"""Models as the bert-score package uses them, by its own tables."""

import ast
import csv
import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from summlens.pipeline.basics.errors import SummLensError

Baseline = tuple[float, float, float]

# The tables have names from before the hub gave every model an owner.
_OWNERS = {
    r"roberta-.*-openai-detector": "openai-community",
    r"(roberta|xlm)-.*": "FacebookAI",
    r"bert-.*": "google-bert",
    r"distil.*": "distilbert",
    r"albert-.*": "albert",
    r"xlnet-.*": "xlnet",
    r"t5-.*": "google-t5",
}


@dataclass(frozen=True)
class BertScoreModel:
    name: str  # on the hub
    layer: int
    baseline: Baseline | None  # P, R and F for unrelated texts, where the package has them for the language


def bertscore_model(name: str, language: str = "en") -> BertScoreModel:
    """By the package's name for it, or the hub's."""
    layers = _layers()
    listed = next((own for own in layers if name in (own, _on_hub(own))), None)
    if listed is None:
        close = get_close_matches(name, layers, 3) or ["roberta-large", "microsoft/deberta-xlarge-mnli"]
        raise SummLensError(
            f"The bert-score package has no layer for the model {name}.\n"
            f"Give --bertscore one of those that it names, such as: {', '.join(close)}"
        )
    return BertScoreModel(_on_hub(listed), layers[listed], _baseline(listed, layers[listed], language))


def _on_hub(name: str) -> str:
    return next((f"{owner}/{name}" for old, owner in _OWNERS.items() if re.fullmatch(old, name)), name)


def _file(path: str) -> Path:
    return Path(str(distribution("bert-score").locate_file(f"bert_score/{path}")))


@cache
def _layers() -> dict[str, int]:
    """Read from its source, because importing it brings torch, transformers and matplotlib."""
    assignments = (node for node in ast.parse(_file("utils.py").read_bytes()).body if isinstance(node, ast.Assign))
    table = next(node.value for node in assignments if ast.unparse(node.targets[0]) == "model2layers")
    return dict(ast.literal_eval(table))


def _baseline(name: str, layer: int, language: str) -> Baseline | None:
    if not (path := _file(f"rescale_baseline/{language}/{name}.tsv")).exists():
        return None
    row = list(csv.DictReader(path.read_text("utf-8").splitlines()))[layer]
    return float(row["P"]), float(row["R"]), float(row["F"])
