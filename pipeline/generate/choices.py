"""What `--model` can name. Nothing heavy is imported until one is made."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from summlens.pipeline.basics.errors import SummLensError
from summlens.pipeline.generate.summariser import Style, Summariser

if TYPE_CHECKING:
    from summlens.pipeline.text.analyser import Analyser

ORACLE = "oracle"
BASELINES = ("lead-3", "textrank", "lexrank", ORACLE)
SHORT_NAMES = {
    "bart-cnndm": "facebook/bart-large-cnn",
    "bart-xsum": "facebook/bart-large-xsum",
    "pegasus-cnndm": "google/pegasus-cnn_dailymail",
    "pegasus-xsum": "google/pegasus-xsum",
    "pegasus-newsroom": "google/pegasus-newsroom",
    "pegasus-multinews": "google/pegasus-multi_news",
    "bart-large-cnn": "facebook/bart-large-cnn",
    "t5-small": "google-t5/t5-small",
}
_LEAD = re.compile(r"lead-?([0-9]+)")


def by_system(given: Sequence[str]) -> dict[str, str]:
    """Each is `SYSTEM=MODEL`, or a model, whose system is then the last part of its name."""
    models: dict[str, str] = {}
    for text in given:
        system, _, model = ("", "", text) if "=" not in text or Path(text).is_dir() else text.partition("=")
        system = system.strip() or (Path(model).resolve().name if model else "")
        if not model or system in models:
            problem = f"Two models are called {system}" if model else "A model has no name"
            raise SummLensError(f"{problem}. Give each its own, as in: --model short={model or 't5-small'}")
        models[system] = model
    return models


def check_style(models: Collection[str], style: Style) -> None:
    """A flag that none of the models would heed is refused."""
    leads = {name for name in models if _LEAD.fullmatch(name)}
    rankers = set(models) & set(BASELINES) - leads
    if style.sentences and not rankers:
        raise SummLensError("--sentences is for textrank, lexrank and oracle. For the lead, name the number: lead-1")
    decoding = style.prompt, style.min_tokens, style.max_tokens, style.beams, style.block_trigrams
    if set(models) <= leads | rankers and any(value is not None for value in decoding):
        raise SummLensError("The baselines pick whole sentences, so they take no prompt, tokens, beams or trigrams.")


def summariser_for(name: str, analyse: Analyser) -> Summariser:
    if (lead := _LEAD.fullmatch(name)) or name in BASELINES:
        from summlens.pipeline.generate.baselines import Baseline

        if lead and not int(lead[1]):
            raise SummLensError(f"{name} would write nothing. Give a number of sentences, such as lead-3.")
        return Baseline("lead", analyse, int(lead[1])) if lead else Baseline(name, analyse)
    from summlens.pipeline.generate.neural import Neural

    way_out = f"use one that needs no download: lead-N, {', '.join(BASELINES[1:])}"
    return Neural(name if Path(name).is_dir() else SHORT_NAMES.get(name, name), analyse, way_out)
