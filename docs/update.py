"""Writes the parts of the docs that come from the code: python docs/update.py"""

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer

import summlens
from summlens.cli import cli
from summlens.pipeline.basics.flags import FLAGS
from summlens.pipeline.metrics.catalogue import GROUPS, Metric
from summlens.store import Store

MARK = "<!-- From here on, `python docs/update.py` writes this page. -->\n"
_METHODS = (
    "scores",
    "claims",
    "add",
    "add_metric",
    "filter",
    "twins",
    "report",
    "write_report",
    "judge",
    "verdicts",
    "import_verdicts",
    "labelled",
    "export_labels",
    "import_labels",
    "show",
)


def _metric_row(metric: Metric) -> str:
    low, high = metric.range
    extent = f"up to {high}" if low is None else f"{low} or more" if high is None else f"{low} to {high}"
    return f"| `{metric.name}` | {extent} | {metric.better.replace('neither', '')} | {metric.meaning} |\n"


def metrics() -> str:
    head = "| column | range | better | meaning |\n| --- | --- | --- | --- |\n"
    parts = [f"\n## {group}\n\n{head}{''.join(map(_metric_row, own))}" for group, own in GROUPS.items()]
    flags = "".join(f"| `{flag}` | {meaning} |\n" for flag, meaning in FLAGS.items())
    return "".join(parts) + f"\n## Flags\n\n| in `flags` | meaning |\n| --- | --- |\n{flags}"


def _option_row(option: Any) -> str:
    written = " ".join(filter(None, [", ".join([*option.opts, *option.secondary_opts]), option.metavar]))
    written = written.replace("|", r"\|")
    return f"| `{written}` | {option.help} |\n"


def _commands() -> str:
    group: Any = typer.main.get_command(cli)
    head, parts = "| option | |\n| --- | --- |\n", []
    for name, command in group.commands.items():
        arguments = "".join(f" {own.metavar}" for own in command.params if own.param_type_name == "argument")
        options = [own for own in command.params if own.param_type_name == "option"]
        reading = summlens.api.InputOptions.__annotations__.keys()
        reads_input = reading <= {own.name for own in options}  # others only have an option of the same name
        shared = [own for own in options if reads_input and own.name in reading]
        rows = "".join(_option_row(own) for own in options if own not in shared)
        more = " It takes the [input options](#input-options) too." if shared else ""
        parts.append(f"\n### summlens {name}{arguments}\n\n{command.help}{more}\n\n{head}{rows}")
        if name == "generate":
            parts.append(f"\n### Input options\n\n{head}{''.join(map(_option_row, shared))}")
    return re.sub(r"summary:<name>", r"`\g<0>`", "".join(parts))


def _call_row(name: str, function: Callable[..., object]) -> str:
    parameters = [own for own in inspect.signature(function).parameters.values() if own.name != "self"]
    plain = [own.replace(annotation=own.empty) for own in parameters if own.kind == own.POSITIONAL_OR_KEYWORD]
    listed = ", ".join(map(str, [*plain, "..."] if len(plain) < len(parameters) else plain))
    return f"| `{name}({listed})` | {(inspect.getdoc(function) or '').splitlines()[0]} |\n"


def reference() -> str:
    calls = {f"summlens.{name}": getattr(summlens, name) for name in ("score", "open", "generate")}
    calls |= {"summlens.Scorer": summlens.Scorer}
    calls |= {f"scorer.{name}": getattr(summlens.Scorer, name) for name in ("score", "score_many")}
    calls |= {f"store.{name}": getattr(Store, name) for name in (*_METHODS, "comparison")}
    rows = "".join(_call_row(name, function) for name, function in calls.items())
    return f"\n## Python\n\n| call | |\n| --- | --- |\n{rows}\n## Commands\n{_commands()}"


PAGES = {Path(__file__).with_name(f"{write.__name__}.md"): write for write in (metrics, reference)}

if __name__ == "__main__":
    for page, write in PAGES.items():
        page.write_text(page.read_text(encoding="utf-8").partition(MARK)[0] + MARK + write(), encoding="utf-8")
