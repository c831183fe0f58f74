from typing import TYPE_CHECKING, Annotated

import typer

from summlens import api
from summlens.commands.options import OneMeans, StorePath, count, option, resumable
from summlens.pipeline.basics.errors import SummLensError

if TYPE_CHECKING:
    from summlens.pipeline.judge.sending import Judged
    from summlens.store import Store


def judge(
    store: StorePath,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="An OpenAI-compatible API. Its key: OPENAI_API_KEY.")
    ] = None,
    model: Annotated[str | None, option("NAME", "The judge, as that server names it.")] = None,
    sample: Annotated[int | None, count("N random summaries a system, of the same examples. By default 100.")] = None,
    flagged: Annotated[bool, typer.Option("--flagged", help="Those with semantic under 0.5.")] = False,
    all: Annotated[bool, typer.Option("--all", help="Every summary.")] = False,
    system: Annotated[list[str] | None, option("NAME", "Only this system; repeat it for more.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count the requests and tokens.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Pay again for answers that were of no use.")] = False,
    workers: Annotated[int, count("Requests at a time.")] = 8,
    max_tokens: Annotated[int | None, count("The longest answer. By default the server's limit.")] = None,
    timeout: Annotated[int, count("Seconds to wait for an answer.")] = 600,
    key_over_http: Annotated[
        bool, typer.Option("--key-over-http", help="Send the key to another machine even without encryption.")
    ] = False,
    from_column: Annotated[str | None, option("COL", "Take verdicts from this input column instead.")] = None,
    one_means: OneMeans = None,
    random: Annotated[bool, typer.Option("--random", help="That column's verdicts are a random sample.")] = False,
) -> None:
    """Get a large model's verdicts, and from them each system's true rate of unfaithful summaries."""
    from summlens import terminal

    if from_column and (url or model or sample or flagged or all or dry_run):
        raise SummLensError("--from-column asks no judge, so it goes only with --system, --one-means and --random.")
    if (random or one_means) and not from_column:
        raise SummLensError("--random and --one-means go with --from-column. A judge gets a random sample by default.")
    opened = api.open(store)
    if from_column:
        taken = opened.import_verdicts(from_column, system or (), random=random, one_means=one_means)
        terminal.say(f"Took {taken:,} verdicts from {from_column}.")
        if not _print_rates(opened) and taken and not random:
            terminal.say("They give no rate, as they are not known to be a random sample. If they are, add --random.")
        return
    with resumable():
        result = opened.judge(
            url,
            model or "",
            sample=sample,
            flagged=flagged,
            all=all,
            system=system or (),
            dry_run=dry_run,
            retry=retry,
            workers=workers,
            max_tokens=max_tokens,
            timeout=timeout,
            key_over_http=key_over_http,
        )
    if dry_run:
        terminal.say("Nothing was sent.")
        return
    _print_judged(result)
    if not _print_rates(opened) and flagged:
        terminal.say("The flagged are no random sample, so they give no rate. For one, run it without --flagged.")
    if result.summaries and sum(result.not_judged.values()) == result.summaries:
        raise SummLensError("No summary was judged.")


def _print_judged(result: Judged) -> None:
    from summlens import terminal

    rows = [[system, f"{n:,}", f"{result.unfaithful[system]:,}"] for system, n in result.faithful.items()]
    terminal.print_table(["system", "faithful", "unfaithful"], rows)
    if result.not_judged:
        causes = ", ".join(f"{cause} {n:,}" for cause, n in result.not_judged.items())
        terminal.say(
            f"Not judged: {sum(result.not_judged.values()):,} ({causes}). "
            "The same command asks again where the model did not run, and with --retry also where it did."
        )
    if result.misquoted:
        terminal.say(f"Quotations that are not in the source: {result.misquoted:,}.")


def _print_rates(store: Store) -> bool:
    """Says whether any system has one."""
    from summlens import terminal
    from summlens.pipeline.analysis.rates import agreement, rate, why_no_rate

    rates = {system: rate(store.queries, system) for system in store.manifest.systems}
    for system, own in rates.items():
        if own:
            terminal.say(f"{system}: {own.mean:.1%} unfaithful ({own.low:.1%} to {own.high:.1%}), from {own.basis}.")
        elif reason := why_no_rate(store.queries, system):
            terminal.say(reason)
    if agreed := agreement(store.queries):
        terminal.say(agreed.sentence)
    return any(rates.values())
