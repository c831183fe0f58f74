"""What several commands share."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from summlens import api
from summlens.pipeline.basics.errors import SummLensError

if TYPE_CHECKING:
    from summlens.store import Store

LOOPBACK = "127.0.0.1"
FORMATS = ".jsonl, .parquet, .csv or .xlsx"


def option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def count(help: str, least: int = 1) -> Any:
    return typer.Option(min=least, metavar="N", help=help)


Input = Annotated[list[str] | None, typer.Argument(metavar="INPUT", help="Files, a pattern, folders, a hub name or -.")]
Port = Annotated[
    int | None, typer.Option(min=0, max=65535, metavar="N", help="By default 8050 or the next free one; 0 takes any.")
]
StorePath = Annotated[Path, typer.Argument(metavar="STORE")]
System = Annotated[str | None, option("NAME", "Whose summaries count; by default the reference.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist, but never the input.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]
OfferedModels = Annotated[list[str] | None, option("NAME", "A summariser to offer on the Try a text page.")]
Preset = Annotated[str, option("P", "lexical (no model), fast, default, thorough or paper.")]
Language = Annotated[str | None, option("CODE", "Such as en, fr, de or ja. Detected if left out.")]


def _input_options(
    *,
    document: Annotated[str | None, option("COL", "The source: a name, a number or a path such as input.text.")] = None,
    reference: Annotated[list[str] | None, option("COL", "A column of references; repeat it for more.")] = None,
    summary: Annotated[list[str] | None, option("COL", "A column of outputs; repeat it for more.")] = None,
    system_column: Annotated[str | None, option("COL", "Long form: says whose summary a row holds.")] = None,
    id: Annotated[str | None, option("COL", "The id column.")] = None,
    reference_file: Annotated[list[Path] | None, option("FILE", "References, by line, id or file name.")] = None,
    summary_file: Annotated[
        list[str] | None, option("NAME=FILE", "A system's outputs, by line, id or file name.")
    ] = None,
    id_file: Annotated[Path | None, option("FILE", "Ids, one a line.")] = None,
    sheet: Annotated[str | None, option("NAME", "The sheet of a workbook.")] = None,
    config: Annotated[str | None, option("NAME", "The configuration of a dataset.")] = None,
    split: Annotated[str | None, option("NAME", "The split of a dataset. The hub needs it.")] = None,
    encoding: Annotated[str | None, option("NAME", "Such as cp1250, if it is not detected.")] = None,
    limit: Annotated[int | None, count("Only the first N examples.")] = None,
    sample: Annotated[int | None, count("Only N random examples.")] = None,
    seed: Annotated[int, count("For --sample, and for a model that samples.", 0)] = 0,
) -> None: ...


def with_input_options[Command: Callable[..., None]](command: Command) -> Command:
    """Typer sees them in place of the command's `**options`."""
    *own, _ = inspect.signature(command).parameters.values()
    shared = inspect.signature(_input_options).parameters.values()
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return command


class SeveralModels(TyperCommand):
    """Once the input is named, `--model a b` means `--model a --model b`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        flags = {
            name for own in self.params if getattr(own, "is_flag", False) for name in own.opts + own.secondary_opts
        }
        spelt_out: list[str] = []
        has_input = False
        for before, word in zip(["", *args], args, strict=False):
            is_value = before.startswith("-") and "=" not in before and before not in flags
            if not is_value and not word.startswith("-"):
                spelt_out += ["--model"] if has_input and spelt_out[-2:-1] == ["--model"] else []
                has_input = True
            spelt_out.append(word)
        return super().parse_args(ctx, spelt_out)


OneMeans = Annotated[
    Literal["faithful", "unfaithful"] | None,
    option("WORD", "What 1, true and yes mean in that column: faithful or unfaithful. By default its name says."),
]


def for_api(options: dict[str, Any]) -> dict[str, Any]:
    pairs = [text.split("=", 1) if "=" in text else [Path(text).stem, text] for text in options["summary_file"] or ()]
    if len(files := dict(pairs)) < len(pairs):
        raise SummLensError("Two files have one system's name. Give each its own: --summary-file NAME=FILE")
    return options | {"summary_file": files}


def ranges(given: list[str] | None) -> dict[str, tuple[float | None, float | None]]:
    found = {}
    for text in given or ():
        name, _, ends = text.rpartition("=")
        try:
            low, high = (float(end) if end else None for end in ends.split(":"))
        except ValueError:
            raise SummLensError(
                f"{text} is no range. Write COL=LOW:HIGH, such as semantic=0.6: or lexical=0.1:0.8"
            ) from None
        if name in found:
            raise SummLensError(
                f"{name} is given two ranges. To drop both ends, keep the middle: --range {name}=LOW:HIGH"
            )
        found[name] = low, high
    return found


def keywords(context: typer.Context) -> dict[str, Any]:
    return for_api({name: value for name, value in context.params.items() if name not in ("input", "output")})


@contextmanager
def resumable() -> Iterator[None]:
    from summlens import terminal

    try:
        yield
    except KeyboardInterrupt:
        terminal.warn("Stopped. What was finished is kept, and the same command goes on from there.")
        raise typer.Exit(130) from None


def opened_despite_damage(path: str | Path) -> Store:
    """What is whole can still be looked at."""
    from summlens import terminal

    store = api.open(path)
    try:
        store.require_undamaged()
    except SummLensError as damage:
        terminal.warn(str(damage))
    return store
